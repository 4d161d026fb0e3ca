import { Api } from "grammy";
import { SECOND_MS } from "../shared/limits.ts";
import { SERVICE_PORT } from "../shared/protocol.ts";
import { every, runService } from "../shared/service.ts";
import { readSettings } from "../shared/settings.ts";
import { connectRedis } from "../shared/store/redis.ts";
import { checkFormat } from "./batch.ts";
import { announceIn } from "./chat/announce.ts";
import { createChat } from "./chat/chat.ts";
import { menuOf } from "./chat/commands/command.ts";
import { haltCommands } from "./chat/commands/halt.ts";
import { withHelp } from "./chat/commands/help.ts";
import { newCommand } from "./chat/commands/new.ts";
import { statusCommand } from "./chat/commands/status.ts";
import { createDispatch } from "./chat/dispatch.ts";
import { createMessages } from "./chat/messages.ts";
import { createQuestions } from "./chat/questions.ts";
import { Links } from "./link/links.ts";
import { createBotServer } from "./link/server.ts";
import { Spool } from "./link/spool.ts";
import { createDeliver } from "./outbox/deliver.ts";
import { Outbox } from "./outbox/outbox.ts";
import { Scaffold } from "./scaffold.ts";
import { createHosts } from "./sessions/hosts.ts";
import { followReports } from "./sessions/reports.ts";
import { Sessions } from "./sessions/sessions.ts";
import { Settings } from "./settings.ts";
import { createDownload } from "./telegram/download.ts";
import { introduce, poll } from "./telegram/poller.ts";
import { createUpdateHandler } from "./telegram/updates.ts";

await runService({
  settings: () => readSettings(Settings, process.env),
  // The part after the colon, since a URL may spell the colon another way.
  secrets: (settings) => [settings.TG_BOT_TOKEN.split(":")[1]],
  async start(settings, identity, log) {
    const redis = connectRedis(identity, log);
    await checkFormat(redis);
    const api = new Api(settings.TG_BOT_TOKEN, { apiRoot: settings.TG_API_ROOT });
    const scaffold = new Scaffold("/scaffold", "/var/lib/berth/scaffolds", settings.TG_BOT_TOKEN);
    await scaffold.current();

    const outbox = new Outbox(redis, createDeliver(api, redis), log);
    const spool = new Spool("/var/lib/berth/spool", (path) => outbox.holdsFile(path));
    const sessions = new Sessions(redis, announceIn(outbox, spool));
    await Promise.all([outbox.load(), sessions.load()]);

    const hosts = createHosts({ redis, sessions, ownHost: identity.host, sleepAfterMs: settings.SLEEP_AFTER, log });
    await hosts.start();
    every(SECOND_MS, log, "look after the sessions", hosts.upkeep);
    void followReports(connectRedis(identity, log), sessions, log);

    let hasMetTelegram = false;
    createBotServer({
      sessions,
      links: new Links(sessions, ({ chat, id }) => outbox.roomFor(chat, id), log),
      spool,
      scaffold,
      download: createDownload(api, settings.TG_API_ROOT),
      serviceKey: identity.serviceKey,
      isHealthy: () => hasMetTelegram && redis.status === "ready",
      log,
    }).listen(SERVICE_PORT, "0.0.0.0");

    const dispatch = createDispatch(redis, sessions, hosts, scaffold);
    const questions = createQuestions(redis, sessions, dispatch, outbox);
    const messages = createMessages({ redis, sessions, dispatch, questions, quietAfterMs: settings.QUIET_AFTER });
    const commands = withHelp(
      [newCommand(messages), statusCommand(sessions, dispatch), ...haltCommands(sessions, dispatch, hosts)],
      settings.QUIET_AFTER,
    );
    const chat = createChat(commands, questions.taps, messages);

    const me = await introduce(api, menuOf(commands), log);
    hasMetTelegram = true;
    log.info({ bot: `@${me.username}` }, "listening on Telegram");
    void poll(
      api,
      createUpdateHandler({ api, redis, outbox, owner: settings.TG_USER_ID, botId: me.id, ...chat, log }),
      log,
    );
  },
});
