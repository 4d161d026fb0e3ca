/** Telegram's limits, counted in UTF-16 units, which is never less than its own count. */
export const TEXT_CHARS = 4096;
export const CAPTION_CHARS = 1024;

const graphemes = new Intl.Segmenter();

/** Where to end a piece: at a paragraph, a line or a word in its second half, else between two characters. */
function cutAt(text: string, chars: number): number {
  for (const gap of ["\n\n", "\n", " "]) {
    const at = text.lastIndexOf(gap, chars - gap.length);
    if (at >= chars / 2) return at + gap.length;
  }
  const boundary = graphemes.segment(text.slice(0, chars + 2)).containing(chars)?.index;
  return boundary || (/\p{Surrogate}$/u.test(text.slice(0, chars)) ? chars - 1 : chars);
}

/** Pieces of at most `chars` that hold all of the text but for white space where it was cut. */
export function split(text: string, chars: number): string[] {
  const pieces: string[] = [];
  let rest = text.toWellFormed();
  while (rest.length > chars) {
    const at = cutAt(rest, chars);
    pieces.push(rest.slice(0, at));
    rest = rest.slice(at);
  }
  return [...pieces, rest].map((piece) => piece.trimEnd()).filter(Boolean);
}
