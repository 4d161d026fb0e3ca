import type { Registry } from "../../hosts/registry.ts";
import type { Sessions } from "../../sessions/sessions.ts";
import type { Dispatch } from "../dispatch.ts";
import { tag } from "../footer.ts";
import type { Command } from "./command.ts";

export function haltCommands(sessions: Sessions, dispatch: Dispatch, registry: Registry): Command[] {
  return [
    {
      name: "stop",
      description: "Interrupt the agent",
      async run(exchange, said) {
        // "/stop now" must stop, and stopping loses nothing.
        const text = said.text.includes("-") ? said.text : "";
        await sessions.apply(
          (await dispatch.named(exchange, { ...said, text }, "stop")).id,
          { type: "stop" },
          exchange.batch,
        );
      },
      taps: {
        /** A status names its turn, and a holdup does not. */
        async stop(exchange, [id = "", turn]) {
          const { status, sandbox } = await dispatch.find(exchange.chat, id);
          if (turn ? status?.since !== Number(turn) : !sandbox?.holdup) {
            // A message that Telegram took but never confirmed was sent twice, and Berth knows only the second.
            if (exchange.tapped) exchange.post({ type: "remove", key: exchange.tapped, lastWords: `Over ${tag(id)}.` });
            return "That is over already.";
          }
          await sessions.apply(id, { type: "stop" }, exchange.batch);
          return "Stopping.";
        },
      },
    },
    {
      name: "kill",
      description: "End the sandbox, keep its files",
      async run(exchange, said) {
        const { id, host, sandbox } = await dispatch.named(exchange, said, "kill");
        if (sandbox?.slot && host && !registry.get(host).pulse) {
          exchange.say(
            `${registry.get(host).name} has no worker running, so the container ends when one is back.\n\nCut off ${tag(id)}.`,
          );
        }
        await sessions.apply(id, { type: "kill" }, exchange.batch);
      },
      taps: {
        async sleep({ chat, batch }, [id = "", run]) {
          const session = await dispatch.find(chat, id);
          if (!session.sandbox || session.run !== Number(run)) return "It has given up that slot already.";
          await sessions.apply(id, { type: "kill" }, batch);
          return "Putting it to sleep.";
        },
      },
    },
  ];
}
