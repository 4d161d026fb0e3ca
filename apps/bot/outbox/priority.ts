import type { Letter } from "./letter.ts";

/** Acknowledgements, reactions and edits: what does not ring the phone. */
const isMinor = ({ content }: Letter) =>
  content.type !== "file" && (content.type !== "text" || content.silent === true);

/**
 * The letter to send next, and how much of the chat's budget it must leave over. A session's letters keep their order.
 * Those that lead up to an answer go ahead of other sessions' minor ones, which always leave a call for an answer.
 */
export function nextLetter(letters: Letter[]): { letter: Letter; reserve: number } | null {
  const major = letters.find((letter) => !isMinor(letter));
  const letter = major ? letters.find(({ subject }) => subject?.session === major.subject?.session) : letters[0];
  return letter ? { letter, reserve: major ? 0 : 1 } : null;
}
