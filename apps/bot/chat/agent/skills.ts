import { type AgentCommand, chatName } from "../../../shared/catalog.ts";
import { inert, join, type Rich } from "../../text/rich.ts";

/** One that has the name of a command of Berth's cannot be run, and must not describe that one. */
export function describeSkills(all: AgentCommand[], ownCommands: string[]): Rich {
  const commands = all.filter(({ name }) => !ownCommands.includes(chatName(name)));
  const [builtIn, own] = [true, false].map((wanted) => commands.filter(({ isBuiltIn }) => isBuiltIn === wanted));
  const lines = (own ?? []).map(({ name, description }) => join([`/${chatName(name)}`, inert(description)], " – "));
  const names = (builtIn ?? []).map(({ name }) => `/${chatName(name)}`).join(" ");
  const none = "This workspace has no skills or commands. They go in .claude/skills or .claude/commands.";
  return join([lines.length > 0 ? join(lines, "\n") : none, names && `Built into the agent:\n${names}`], "\n\n");
}
