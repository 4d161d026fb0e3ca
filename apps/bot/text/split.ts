import { endOf, type Entity, type Rich, slice } from "./rich.ts";

/** Telegram's limits, counted in UTF-16 units, which is never less than its own count. */
export const TEXT_CHARS = 4096;
export const CAPTION_CHARS = 1024;
/** Of the hundred that Telegram shows, one is for the footer. */
const MOST_ENTITIES = 99;

const graphemes = new Intl.Segmenter();

/** Telegram also limits the bytes of a message's entities, so a long address counts as several. */
const weightOf = (entity: Entity) => 1 + ("url" in entity ? Math.floor(entity.url.length / 64) : 0);

/** How much of the text fits with its entities. */
function roomIn({ entities }: Rich, chars: number): number {
  let weight = 0;
  return Math.min(chars, entities.find((entity) => (weight += weightOf(entity)) > MOST_ENTITIES)?.offset || chars);
}

/** Where to end a piece: between blocks, else at a line or a word in its second half, else between two characters. */
function cutAt({ text, entities }: Rich, chars: number): number {
  const paragraph = text.lastIndexOf("\n\n", chars);
  const block = entities.find(
    (it) => ["pre", "blockquote"].includes(it.type) && it.offset < chars && endOf(it) > chars,
  );
  if (block && block.offset > 0 && block.length <= chars) return block.offset;
  if (paragraph >= chars / 2) return paragraph;
  for (const gap of ["\n", " "]) {
    const at = text.lastIndexOf(gap, chars - 1);
    if (at >= chars / 2) return at + 1;
  }
  const boundary = graphemes.segment(text.slice(0, chars + 2)).containing(chars)?.index;
  return boundary || (/\p{Surrogate}$/u.test(text.slice(0, chars)) ? chars - 1 : chars);
}

/** The first line keeps its indentation. */
function trim(piece: Rich): Rich {
  const { text } = piece;
  return slice(piece, text.lastIndexOf("\n", text.length - text.trimStart().length) + 1, text.trimEnd().length);
}

/** Pieces that fit a message each, and hold all of the text but for white space where it was cut. */
export function* split({ text, entities }: Rich, chars: number): Generator<Rich, void> {
  for (let rest = { text: text.toWellFormed(), entities }; rest.text;) {
    const room = roomIn(rest, chars);
    const at = rest.text.length <= room ? room : cutAt(rest, room);
    const piece = trim(slice(rest, 0, Math.min(at, rest.text.length)));
    if (piece.text) yield piece;
    rest = slice(rest, at);
  }
}
