import { type DestinationStream, type Logger, pino } from "pino";

export type Log = Logger;

/** Secrets are removed by value from the finished line, since libraries put them in URLs deep inside errors. */
export function createLog(level: string, secrets: (string | undefined)[], destination?: DestinationStream): Log {
  const known = secrets.filter((secret) => secret !== undefined);
  const streamWrite = (line: string) => known.reduce((text, secret) => text.replaceAll(secret, "[secret]"), line);
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      hooks: { streamWrite },
    },
    destination,
  );
}
