// Reads the few shell commands whose effect is plain to see. Anything else counts as one that may do anything.

/** No expansion but globs and a tilde, no substitution, and no escape that changes what a quote holds. */
const WORD = String.raw`(?:[\p{L}\p{N}_@%+=:,./*?~^-]|'[^']*'|"(?:[^"\\$\x60]|\\[^"\\$\x60\n])*")+`;
const TOKEN = new RegExp(
  String.raw`[ \t]*(?:(?:2>&1|2?> ?/dev/null)(?=[ \t\n|;&]|$)|(&&|\|\|?|[;\n])|(${WORD}))[ \t]*`,
  "guy",
);
const MOST_CHARS = 10_000;

/** Each program that it runs, with its arguments. Null if it is not that plain. */
export function programsOf(command: string): string[][] | null {
  if (command.length > MOST_CHARS) return null;
  const programs: string[][] = [[]];
  let read = 0;
  for (const [all, separator, word] of command.matchAll(TOKEN)) {
    read += all.length;
    if (separator) programs.push([]);
    if (word) programs.at(-1)?.push(word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
  }
  return read === command.length ? programs.filter((words) => words.length > 0) : null;
}

const without = (flags: RegExp) => (args: string[]) => !args.some((arg) => flags.test(arg));
const GIT_READS = /^(status|log|diff|show|blame|grep|ls-files|ls-tree|rev-parse|shortlog|describe)$/;

const HARMLESS =
  "basename cat cd cmp cut df diff dirname du echo grep head id jq ls nl pwd readlink realpath stat tail tr true uname wc which whoami";

const READERS = new Map<string, (args: string[]) => boolean>([
  ...HARMLESS.split(" ").map((program) => [program, () => true] as const),
  ["find", without(/^-(delete|exec|ok|fprint|fls)/)],
  ["rg", without(/^--(pre|hostname-bin)/)],
  ["sort", without(/^(-\w*o|--(o|co))/)],
  ["uniq", (args) => args.every((arg) => /^-\w+$/.test(arg))],
  [
    "sed",
    ([flag, script = "", ...files]) => flag === "-n" && /^\d+(,(\d+|\$))?p$/.test(script) && without(/^-/)(files),
  ],
  [
    "git",
    ([verb = "", ...args]) =>
      GIT_READS.test(verb)
        ? without(/^(-\w*O|--(ou|op|ext))/)(args)
        : /^(branch|remote|tag)$/.test(verb) && args.every((arg) => /^(-[arv]+|--list|--show-current)$/.test(arg)),
  ],
]);

const reads = ([program = "", ...args]: string[]) => READERS.get(program)?.(args) ?? false;

export const onlyReads = (command: string) => programsOf(command)?.every(reads) ?? false;

/** They run whatever follows them. */
const WRAPPERS =
  /^(\S*\/)?(env|xargs|timeout|time|sudo|nice|nohup|setsid|exec|eval|command|watch|stdbuf|(uv|poetry|pipenv|conda) run|(npm|pnpm|yarn|bundle) exec)( |$)/;

/** What else to allow along with it: `npm test` for `cd app && npm test -- a | tail`. Null where nothing is like it. */
export function scopeOf(command: string): string | null {
  const [words, another] = programsOf(command)?.filter((program) => !reads(program)) ?? [];
  const [program = "", verb = ""] = words ?? [];
  if (another || WRAPPERS.test(`${program} ${verb}`) || !/^[\w./-]{1,60}$/.test(program)) return null;
  const hasVerbs = /^(git|npm|npx|pnpm|yarn|pip3?|uv|cargo|go|make|python3?|node|bash|sh)$/.test(program);
  if (!hasVerbs) return program;
  return /^\w[\w./:-]{0,60}$/.test(verb) ? `${program} ${verb}` : null;
}
