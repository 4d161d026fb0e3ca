// Every command, in the order of the menu.
import type { Redis } from "ioredis";
import type { Log } from "../../../shared/log.ts";
import type { Meter } from "../../hosts/meter.ts";
import type { Queues } from "../../hosts/queues.ts";
import type { Registry } from "../../hosts/registry.ts";
import type { Links } from "../../link/links.ts";
import type { Outbox } from "../../outbox/outbox.ts";
import type { Sessions } from "../../sessions/sessions.ts";
import type { Settings } from "../../settings.ts";
import type { Catalogs } from "../agent/catalogs.ts";
import { agentCommands } from "../agent/commands.ts";
import { modelCommand } from "../agent/model.ts";
import type { Dispatch } from "../dispatch.ts";
import { fileCommands } from "../files/commands.ts";
import type { Messages } from "../messages.ts";
import type { Preferences } from "../preferences.ts";
import { statusCommand } from "../status/command.ts";
import { storageCommands } from "../storage/storage.ts";
import type { Command } from "./command.ts";
import { haltCommands } from "./halt.ts";
import { withHelp } from "./help.ts";
import { historyCommands } from "./history.ts";
import { hostsCommand } from "./hosts.ts";
import { newCommand } from "./new.ts";
import { preferenceCommands } from "./preferences.ts";
import { queueCommand } from "./queue.ts";

interface Parts {
  redis: Redis;
  sessions: Sessions;
  links: Links;
  outbox: Outbox;
  dispatch: Dispatch;
  messages: Messages;
  catalogs: Catalogs;
  preferences: Preferences;
  hosts: { registry: Registry; queues: Queues; meter: Meter };
  ownCommands: () => string[];
  settings: Settings;
  log: Log;
}

export function allCommands(parts: Parts): Command[] {
  const { redis, sessions, links, outbox, dispatch, messages, catalogs, preferences, hosts, settings, log } = parts;
  return withHelp(
    [
      newCommand(messages),
      statusCommand({ sessions, dispatch, links, catalogs, sleepAfterMs: settings.SLEEP_AFTER }),
      ...haltCommands(sessions, dispatch, hosts.registry),
      queueCommand(sessions, dispatch, messages),
      ...historyCommands(sessions, dispatch),
      modelCommand(sessions, dispatch, catalogs, preferences),
      ...agentCommands(sessions, dispatch, catalogs, parts.ownCommands),
      ...fileCommands(sessions, dispatch),
      ...preferenceCommands(preferences),
      ...storageCommands({ redis, sessions, dispatch, ...hosts, outbox, log }),
      hostsCommand(sessions, hosts.registry),
    ],
    settings.QUIET_AFTER,
  );
}
