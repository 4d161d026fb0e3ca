import type { Messages } from "../messages.ts";
import type { Command } from "./command.ts";

export function newCommand(messages: Messages): Command {
  return {
    name: "new",
    description: "Start another session",
    run: (exchange, said) => messages.take(exchange, said, { startsNew: true }),
  };
}
