// The last line of a session's message says whose it is.

export const tag = (session: string) => `[${session}]`;

export function sessionInFooter(text: string): string | null {
  const lastLine = text.trimEnd().split("\n").at(-1) ?? "";
  return /^[\w ]*\[([a-z0-9-]{1,24})\]/.exec(lastLine)?.[1] ?? null;
}
