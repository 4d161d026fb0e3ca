import type { Exchange, Said } from "../exchange.ts";

/** A button's data is its tap's name and arguments, joined by colons. A tap resolves to the short notice shown for it. */
export type Taps = Record<string, (exchange: Exchange, args: string[]) => Promise<string>>;

export interface Command {
  name: string;
  /** Its line in /help and in Telegram's menu. A command without one is not listed. */
  description?: string;
  /** `said.text` is what followed the command. */
  run(exchange: Exchange, said: Said): Promise<void> | void;
  /** The buttons that belong to it. */
  taps?: Taps;
}

export function menuOf(commands: Command[]): { command: string; description: string }[] {
  return commands.flatMap(({ name, description }) => (description ? [{ command: name, description }] : []));
}
