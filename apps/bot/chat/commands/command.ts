import type { Exchange, Said } from "../exchange.ts";

export interface Command {
  name: string;
  /** Its line in /help and in Telegram's menu. A command without one is not listed. */
  description?: string;
  /** `said.text` is what followed the command. */
  run(exchange: Exchange, said: Said): Promise<void> | void;
}

export function menuOf(commands: Command[]): { command: string; description: string }[] {
  return commands.flatMap(({ name, description }) => (description ? [{ command: name, description }] : []));
}
