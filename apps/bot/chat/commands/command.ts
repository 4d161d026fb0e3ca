import type { Button } from "../../outbox/letter.ts";
import type { Exchange, Said } from "../exchange.ts";

/** A button's data is its tap's name and arguments, joined by colons. A tap resolves to the short notice shown for it. */
export type Taps = Record<string, (exchange: Exchange, args: string[]) => Promise<string>>;

export interface Command {
  name: string;
  /** Its line in /help and in Telegram's menu. A command without one is not listed. */
  description?: string;
  /** Who may use it and its buttons, if not everyone. A chat's keeper is its user, or in a group the owner. */
  access?: "owner" | "keeper";
  /** `said.text` is what followed the command. */
  run(exchange: Exchange, said: Said): Promise<void> | void;
  /** The buttons that belong to it. */
  taps?: Taps;
}

export function menuOf(commands: Command[]): { command: string; description: string }[] {
  return commands.flatMap(({ name, description }) => (description ? [{ command: name, description }] : []));
}

/** For arguments that may hold any character. */
export const tapData = (name: string, ...args: (string | number)[]) =>
  [name, ...args.map((arg) => encodeURIComponent(String(arg).toWellFormed()))].join(":");

export function pageButtons(page: number, pages: number, dataOf: (page: number) => string): Button[] {
  const earlier = page > 0 ? [{ label: "‹ Back", data: dataOf(page - 1) }] : [];
  return page < pages - 1 ? [...earlier, { label: "More ›", data: dataOf(page + 1), beside: page > 0 }] : earlier;
}
