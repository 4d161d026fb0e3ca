import type { Api } from "grammy";

type GrammySignal = Parameters<Api["getMe"]>[0];

/** grammY waits 500 s for any call, and types the signal as its own shim's, which Node's does not match. */
export const within = (ms: number) => AbortSignal.timeout(ms) as unknown as GrammySignal;
