import type { Rules } from "../../shared/rules.ts";
import type { Config } from "../config/schema.ts";
import type { Session } from "../sessions/session.ts";
import type { Preference } from "./preferences.ts";

/** A plan that was asked for, or approved, overrides the chat's mode until it is carried out. */
export function rulesOf({ plan, scopes }: Session, preference: Preference, { guards, preamble, modes }: Config): Rules {
  const mode = plan === "wanted" ? "plan" : plan === "approved" ? "auto" : preference.mode;
  const { tools, most_steps: mostSteps } = modes[mode];
  return { mode, decides: preference.questions === "decide", guards, tools, mostSteps, scopes, preamble };
}
