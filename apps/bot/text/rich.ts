// Text with Telegram's entities. Whatever is built from these pieces keeps Telegram's rules for nesting them.
import * as z from "zod";

const span = { offset: z.int(), length: z.int() };
export const Entity = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["bold", "italic", "strikethrough", "code", "blockquote"]), ...span }),
  z.object({ type: z.literal("pre"), ...span, language: z.string().optional() }),
  z.object({ type: z.literal("text_link"), ...span, url: z.string() }),
  z.object({ type: z.literal("date_time"), ...span, unix_time: z.int(), date_time_format: z.literal("wt") }),
]);
export type Entity = z.infer<typeof Entity>;

export interface Rich {
  text: string;
  entities: Entity[];
}

/** A string is plain text. */
export type Piece = Rich | string;

export const endOf = ({ offset, length }: Entity) => offset + length;
const isCode = ({ type }: Entity) => type === "code" || type === "pre";

export function rich(piece: Piece): Rich {
  return typeof piece === "string" ? { text: piece, entities: [] } : piece;
}

/** Empty pieces are left out, with their gap. */
export function join(pieces: (Piece | null | undefined | false)[], gap = ""): Rich {
  const whole = rich("");
  for (const { text, entities } of pieces.map((piece) => rich(piece || ""))) {
    if (!text) continue;
    if (whole.text) whole.text += gap;
    for (const entity of entities) whole.entities.push({ ...entity, offset: entity.offset + whole.text.length });
    whole.text += text;
  }
  return whole;
}

export function slice({ text, entities }: Rich, from: number, to = text.length): Rich {
  return {
    text: text.slice(from, to),
    entities: entities.flatMap((entity) => {
      const [start, end] = [Math.max(entity.offset, from), Math.min(endOf(entity), to)];
      return end > start ? [{ ...entity, offset: start - from, length: end - start }] : [];
    }),
  };
}

const all = ({ length }: string) => ({ offset: 0, length });

function wrap({ text, entities }: Rich, outer: Entity[], keeps: (inner: Entity) => boolean): Rich {
  const kept = [...outer.filter(({ length }) => length > 0), ...entities.filter(keeps)];
  return { text, entities: kept.sort((a, b) => a.offset - b.offset) };
}

export const code = (text: string) => wrap(rich(text), [{ type: "code", ...all(text) }], () => true);
export const pre = (text: string, language?: string) =>
  wrap(rich(text), [{ type: "pre", ...all(text), language }], () => true);

export function moment(text: string, time: number): Rich {
  return {
    text,
    entities: [{ type: "date_time", ...all(text), unix_time: Math.floor(time / 1000), date_time_format: "wt" }],
  };
}

export function quote(piece: Piece): Rich {
  const inner = rich(piece);
  return wrap(inner, [{ type: "blockquote", ...all(inner.text) }], ({ type }) => type !== "blockquote");
}

export function link(piece: Piece, url: string): Rich {
  const inner = rich(piece);
  return wrap(inner, [{ type: "text_link", ...all(inner.text), url }], (it) => !isCode(it) && it.type !== "text_link");
}

/** A style cannot hold code, so it goes around it. */
export function styled(type: "bold" | "italic" | "strikethrough", piece: Piece): Rich {
  const inner = rich(piece);
  const holes = inner.entities.filter(isCode);
  const gaps = [0, ...holes.map(endOf)].map((offset, index) => ({
    type,
    offset,
    length: (holes[index]?.offset ?? inner.text.length) - offset,
  }));
  return wrap(inner, gaps, (entity) => entity.type !== type);
}

/** By Telegram's own rule for what is a command. */
const COMMAND = /(?<![\p{L}\p{N}_/<>])(\/\w{1,64}(?:@\w{3,32})?)(?![\p{L}\p{N}_/<>])/u;

/** Somebody else's words. Telegram would make a button of `/kill` in them, and does not in code. */
export function inert(text: string): Rich {
  return join(text.split(COMMAND).map((part, index) => (index % 2 === 1 ? code(part) : part)));
}
