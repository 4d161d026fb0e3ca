// What the agent offers. An awake session says so itself; for any other, a new sandbox's word is the best there is.
import type { Redis } from "ioredis";
import { type AgentCommand, Catalog, findCommand } from "../../../shared/catalog.ts";
import { tryJson } from "../../../shared/json.ts";
import type { Links } from "../../link/links.ts";
import type { Scaffold } from "../../scaffold.ts";
import type { Sessions } from "../../sessions/sessions.ts";

const CATALOG_KEY = "berth:catalog";

export interface Offered {
  commands: AgentCommand[];
  /** If not, the agent may have others. */
  isSure: boolean;
}

export async function loadCatalogs(redis: Redis, sessions: Sessions, links: Links, scaffold: Scaffold) {
  let fresh = tryJson(Catalog, (await redis.get(CATALOG_KEY)) ?? "");
  let freshFor: string | undefined;

  links.on("catalog", (id, catalog) => {
    const session = sessions.awake(id);
    // Once an agent has run there, it speaks for that sandbox alone.
    if (session?.run !== 1 || session.journaled.run !== 0) return;
    freshFor = session.sandbox?.slot?.scaffold;
    if (JSON.stringify(fresh) !== JSON.stringify(catalog))
      redis.set(CATALOG_KEY, JSON.stringify(catalog)).catch(() => {});
    fresh = catalog;
  });

  const of = (session: string | null) => (session && links.catalogOf(session)) || fresh;

  function offeredIn(session: string | null): Offered {
    const isSure = session ? links.catalogOf(session) !== null : freshFor === scaffold.latest;
    return { commands: of(session)?.commands ?? [], isSure };
  }

  return {
    of,
    offeredIn,
    knows: (session: string | null, name: string) => findCommand(offeredIn(session).commands, name) !== undefined,
  };
}

export type Catalogs = Awaited<ReturnType<typeof loadCatalogs>>;
