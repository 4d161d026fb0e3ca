import * as z from "zod";

const EXPECTED = 'a numeric id or an "@username"';

/** How the owner names a person: `123456` or `@name`, in lower case. */
export const Entry = z
  .union([z.int(EXPECTED), z.string()], EXPECTED)
  .transform((given) => String(given).trim().toLowerCase())
  .pipe(z.string().regex(/^([1-9]\d{0,14}|@[a-z]\w{3,31})$/, EXPECTED));
