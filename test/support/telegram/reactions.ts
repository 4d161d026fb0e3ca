import { badRequest } from "./refusal.ts";

const ALLOWED = new Set(
  `👍 👎 ❤ 🔥 🥰 👏 😁 🤔 🤯 😱 🤬 😢 🎉 🤩 🤮 💩 🙏 👌 🕊 🤡 🥱 🥴 😍 🐳 ❤‍🔥 🌚 🌭 💯 🤣 ⚡ 🍌 🏆 💔 🤨 😐 🍓 🍾
   💋 🖕 😈 😴 😭 🤓 👻 👨‍💻 👀 🎃 🙈 😇 😨 🤝 ✍ 🤗 🫡 🎅 🎄 ☃ 💅 🤪 🗿 🆒 💘 🙉 🦄 😘 💊 🙊 😎 👾 🤷‍♂ 🤷 🤷‍♀ 😡`.split(
    /\s+/,
  ),
);

/** The emoji to show, or undefined to take the reaction away. */
export function readReaction(reactions: { type: string; emoji: string }[] = []): string | undefined {
  if (reactions.length > 1) throw badRequest("REACTIONS_TOO_MANY");
  if (reactions.some(({ type, emoji }) => type !== "emoji" || !ALLOWED.has(emoji))) {
    throw badRequest("REACTION_INVALID");
  }
  return reactions[0]?.emoji;
}
