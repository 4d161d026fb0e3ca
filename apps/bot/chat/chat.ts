import { Refusal } from "../../shared/errors.ts";
import type { Command, Taps } from "./commands/command.ts";
import type { Exchange, Said } from "./exchange.ts";
import type { Messages } from "./messages.ts";
import { parseCommand } from "./parse.ts";

export function createChat(commands: Command[], otherTaps: Taps, messages: Messages) {
  const taps = new Map([otherTaps, ...commands.map((it) => it.taps ?? {})].flatMap((some) => Object.entries(some)));
  return {
    async onMessage(exchange: Exchange, said: Said): Promise<void> {
      const invocation = parseCommand(said.text);
      if (!invocation) return messages(exchange, said);
      const command = commands.find(({ name }) => name === invocation.name);
      if (command) return command.run(exchange, { ...said, text: invocation.rest });
      // "/tmp is full" is meant for the agent.
      if (invocation.rest || said.files.length > 0) return messages(exchange, said);
      throw new Refusal(`I don't know /${invocation.name}. /help lists the commands.`);
    },

    async onTap(exchange: Exchange, data: string): Promise<string> {
      const [name = "", ...args] = data.split(":");
      const tap = taps.get(name);
      return tap ? tap(exchange, args) : "That button no longer works.";
    },
  };
}
