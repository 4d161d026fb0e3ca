import type { Rules } from "../../shared/rules.ts";

/** Where a command begins, so that one which only mentions these words runs. */
const START = String.raw`(^|[;&|(])\s*(sudo\s+)?`;
const ARGS = String.raw`([^\s;&|]+[ \t]+)*?`;
const END = String.raw`(?=$|[\s;&|)])`;
const HOME = String.raw`(~|\$HOME|\$\{HOME\}|/home/agent)`;

export const DEFAULT_GUARDS: Rules["guards"] = [
  {
    match: String.raw`${START}rm[ \t]+${ARGS}["']?(/\*?|${HOME}["']?(/(workspace|\.claude|\.berth))?/?|${HOME}["']?(/workspace)?/\*)["']?${END}`,
    why: "It would delete the whole home folder, the workspace or the session's history.",
  },
  {
    match: String.raw`${START}cd([ \t]+${HOME}/?)?[ \t]*(&&|;)\s*rm[ \t]+${ARGS}(\./)?(\*|workspace/?\*?)${END}`,
    why: "It would delete the whole workspace.",
  },
  {
    match: String.raw`${START}git[ \t]+push(?=[^;&|\n]*[ \t](-\w*[fd]|--force|--delete|[+:]\w))[^;&|\n]*[ \t+:](main|master)${END}`,
    why: "It would overwrite or delete the remote's main branch.",
  },
  { match: String.raw`:\(\)\s*\{\s*:\s*\|\s*:\s*&\s*\}`, why: "It is a fork bomb." },
];
