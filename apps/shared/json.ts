import type * as z from "zod";

/** For text from an untrusted side: null unless it is JSON of that shape. */
export function tryJson<T>(schema: z.ZodType<T>, text: string): T | null {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return null;
  }
}

/** For Berth's own records, where a wrong shape is a fault: null only when there is no record. */
export function readJson<T>(schema: z.ZodType<T>, text: string | null): T | null {
  return text === null ? null : schema.parse(JSON.parse(text));
}
