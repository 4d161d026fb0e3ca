import { count, duration, size } from "../../../shared/words.ts";
import { percentUsed } from "../../hosts/alerts.ts";
import type { Host, Registry } from "../../hosts/registry.ts";
import type { Button } from "../../outbox/letter.ts";
import { isSpare } from "../../sessions/session.ts";
import type { Sessions } from "../../sessions/sessions.ts";
import type { Exchange } from "../exchange.ts";
import type { Command, Taps } from "./command.ts";

const MOST_HOSTS = 20;

export function hostsCommand(sessions: Sessions, registry: Registry): Command {
  async function describe({
    id,
    name,
    slots,
    pulse,
    awayMs,
    isDraining,
  }: Host): Promise<{ text: string; button?: Button }> {
    const total = await sessions.index.totalOn(id);
    const awake = sessions.live().filter((it) => it.host === id && it.sandbox?.slot && !isSpare(it)).length;
    const button = (verb: string, tap: string) => ({ label: `${verb} ${name}`, data: `${tap}:${id}` });
    if (!pulse) {
      const text = `${name}: away for ${duration(awayMs)}\n${count(total, "session")}`;
      return { text, button: total === 0 ? button("Forget", "forget") : undefined };
    }
    const state = isDraining ? (total === 0 ? "drained" : "draining") : pulse.shortOf && `low on ${pulse.shortOf}`;
    const backups = pulse.backupTrouble ? "backups fail" : pulse.repository ? "backed up" : "no backups";
    const text = [
      state ? `${name}: ${state}` : name,
      `${awake} of ${count(slots, "slot")} in use · ${count(total, "session")}`,
      `Disk ${percentUsed(pulse.disk)}%, ${size(pulse.disk.freeBytes)} free · ${backups}`,
    ].join("\n");
    return {
      text,
      button: isDraining ? button("Use", "undrain") : registry.all().length > 1 ? button("Drain", "drain") : undefined,
    };
  }

  const onHost =
    (act: (exchange: Exchange, host: Host) => string): Taps[string] =>
    async (exchange, [id]) => {
      const host = registry.all().find((it) => it.id === id);
      return host ? act(exchange, host) : "That host is forgotten.";
    };

  return {
    name: "hosts",
    description: "See the servers, or drain one",
    access: "owner",
    async run(exchange) {
      const hosts = registry.all();
      const shown = await Promise.all(hosts.slice(0, MOST_HOSTS).map(describe));
      const texts = shown.map(({ text }) => text);
      if (hosts.length > shown.length) texts.push(`And ${hosts.length - shown.length} more.`);
      exchange.say(texts.join("\n\n") || "No worker has started yet.", {
        buttons: shown.flatMap(({ button }) => button ?? []),
      });
    },
    taps: {
      drain: onHost(({ batch, say }, host) => {
        if (host.isDraining) return "It is draining already.";
        registry.setDraining(batch, host, true);
        say(
          host.pulse?.repository
            ? `Draining ${host.name}. It takes no new sessions, and each of its own leaves when its work is done.`
            : `${host.name} takes no new sessions. Its own can leave only through a backup: set BACKUP_REPOSITORY.`,
        );
        return "Draining.";
      }),
      undrain: onHost(({ batch, say }, host) => {
        if (!host.isDraining) return "It is in use already.";
        registry.setDraining(batch, host, false);
        say(`${host.name} takes new sessions again.`);
        return "In use.";
      }),
      forget: onHost(({ batch }, host) => {
        if (host.pulse) return "It is back.";
        registry.forget(batch, host);
        return "Forgotten.";
      }),
    },
  };
}
