import { Refusal } from "../../../shared/errors.ts";
import type { Hosts } from "../../sessions/hosts.ts";
import type { Session } from "../../sessions/session.ts";
import type { Sessions } from "../../sessions/sessions.ts";
import type { Dispatch } from "../dispatch.ts";
import type { Exchange, Said } from "../exchange.ts";
import { tag } from "../footer.ts";
import type { Command } from "./command.ts";

export function haltCommands(sessions: Sessions, dispatch: Dispatch, hosts: Hosts): Command[] {
  /** Words after the command are taken as a session's id, so `/kill otter-7k2q` never ends another one. */
  async function target(exchange: Exchange, said: Said, name: string): Promise<Session> {
    const id = said.text.toLowerCase().replace(/^[\s[]+|[\s\].]+$/g, "");
    if (/[^a-z0-9-]|^.{25}/.test(id)) throw new Refusal(`Send /${name} by itself, or with a session's id.`);
    const session = id ? await dispatch.find(exchange.chat, id) : await dispatch.meant(exchange, said);
    if (!session) throw new Refusal("There is no session yet. Send a task to start one.");
    return session;
  }

  return [
    {
      name: "stop",
      description: "Interrupt the agent",
      async run(exchange, said) {
        await sessions.apply((await target(exchange, said, "stop")).id, { type: "stop" }, exchange.batch);
      },
    },
    {
      name: "kill",
      description: "End the sandbox, keep its files",
      async run(exchange, said) {
        const { id, host, sandbox } = await target(exchange, said, "kill");
        if (sandbox && !hosts.hasWorker(host)) {
          exchange.say(`Cut off ${tag(id)}. No worker is running, so its container ends when one is back.`);
        }
        await sessions.apply(id, { type: "kill" }, exchange.batch);
      },
    },
  ];
}
