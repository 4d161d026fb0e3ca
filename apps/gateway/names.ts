import { Resolver } from "node:dns/promises";
import { Denial } from "./denial.ts";

/** Asks DNS directly. The system's lookup shares a few threads, so slow names would hold up model calls. */
export function createNames(): (name: string) => Promise<[string, ...string[]]> {
  const resolver = new Resolver({ timeout: 1500, tries: 2 });
  return async (name) => {
    const [first, ...rest] = await resolver
      .resolve4(name)
      .catch(() => resolver.resolve6(name))
      .catch(() => []);
    if (!first) throw new Denial(502, `no address was found for ${name}.`);
    return [first, ...rest];
  };
}

export type Names = ReturnType<typeof createNames>;
