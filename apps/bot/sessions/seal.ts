// A seal says whose session a volume is. It lies where the agent can write, so only its signature makes it true.
import { createHmac } from "node:crypto";
import * as z from "zod";
import { tryJson } from "../../shared/json.ts";
import { isSameSecret } from "../../shared/token.ts";
import { Birth } from "./session.ts";

const Sealed = z.object({ birth: z.string(), signature: z.string() });

export function createSeals(key: string) {
  const sign = (text: string) => createHmac("sha256", key).update(`seal 1 ${text}`).digest("hex");
  return {
    make(session: Birth): string {
      const birth = JSON.stringify(Birth.parse(session));
      return JSON.stringify({ birth, signature: sign(birth) });
    },

    /** Null unless the bot made it, and for that very session. */
    open(session: string, seal: string): Birth | null {
      const sealed = tryJson(Sealed, seal);
      const birth = sealed && isSameSecret(sealed.signature, sign(sealed.birth)) ? tryJson(Birth, sealed.birth) : null;
      return birth?.id === session ? birth : null;
    },
  };
}

export type Seals = ReturnType<typeof createSeals>;
