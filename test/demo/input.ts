import type { Message, User } from "../support/telegram/index.ts";

/** A bare number taps that button of the newest message that has any. Anything else is a message. */
export async function enter(user: User, line: string): Promise<string | undefined> {
  const keyboard = user.messages.findLast((message) => message.buttons.length > 0);
  const label = /^\d+$/.test(line) ? keyboard?.buttons[Number(line) - 1] : undefined;
  if (keyboard && label) return (await user.tap(keyboard, label)).text;
  user.say(line);
  return undefined;
}

const handsOver = ({ text }: Message) => /(^|\n)(Done|Failed|Killed|Stopped|Question) \[[\w-]+\]\..*$/.test(text);

/** Whether the bot's `replies` to `line` leave it to the user to speak next. */
export function isUsersTurn(line: string, replies: Message[]) {
  const startsNoTurn = /^(\/(?!new\s+\S|compact|handoff)\w+(\s|$)|shutdown$)/.test(line);
  return replies.some((reply) => startsNoTurn || handsOver(reply) || (reply.buttons.length > 0 && !reply.silent));
}
