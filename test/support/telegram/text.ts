import type { Params } from "./params.ts";
import { badRequest, Refusal } from "./refusal.ts";

export type Entity = { type: string; offset: number; length: number; url?: string; language?: string };
export type Formatted = { text: string; entities: Entity[] };

const STYLES = ["bold", "italic", "underline", "strikethrough", "spoiler"];
const CODE = ["code", "pre"];
const QUOTES = ["blockquote", "expandable_blockquote"];
const OTHERS =
  "text_link text_mention custom_emoji date_time mention hashtag cashtag bot_command url email phone_number".split(" ");

export function readText(params: Params): Formatted {
  const formatted = format(params.text, params.entities, params.parse_mode);
  if (!formatted.text) throw badRequest(params.text ? "text must be non-empty" : "message text is empty");
  if (codePoints(formatted.text) > 4096) throw badRequest("message is too long");
  return formatted;
}

export function readCaption(params: Params): Formatted {
  const formatted = format(params.caption, params.caption_entities, params.parse_mode);
  if (codePoints(formatted.text) > 1024) throw badRequest("message caption is too long");
  return formatted;
}

export const codePoints = (text: string) => Array.from(text).length;

export function isLinkable(url = "") {
  const parsed = URL.parse(url.includes("://") ? url : `http://${url}`);
  if (parsed?.protocol === "tg:") return true;
  // A host without a dot, such as localhost, is refused.
  return !!parsed && /^https?:$/.test(parsed.protocol) && /[.:]/.test(parsed.hostname) && !parsed.username;
}

function format(value: string | number | undefined, entities: Entity[] = [], parseMode?: string): Formatted {
  if (parseMode) throw new Refusal(400, "The fake Telegram takes entities, and does not implement parse_mode");
  const text = String(value ?? "");
  if (!text.isWellFormed()) throw badRequest("strings must be encoded in UTF-8");
  if (Buffer.byteLength(text) > 32_768) throw badRequest("text is too long");
  for (const entity of entities) checkEntity(text, entity);
  // Telegram takes these two faults and silently drops formatting. A refusal lets a test see the loss.
  if (entities.length > 100) throw badRequest("ENTITIES_TOO_LONG");
  checkNesting(entities);
  return trim(text, entities);
}

function checkEntity(text: string, { type, offset, length, url }: Entity) {
  if (![...STYLES, ...CODE, ...QUOTES, ...OTHERS].includes(type)) {
    throw badRequest("can't parse MessageEntity: Unsupported type specified");
  }
  if (!Number.isInteger(offset) || offset < 0) throw badRequest(`receive an entity with incorrect offset ${offset}`);
  if (!Number.isInteger(length) || length <= 0) throw badRequest(`receive an entity with incorrect length ${length}`);
  const entity = `entity beginning at UTF-16 offset ${offset}`;
  if (offset + length > text.length) throw badRequest(`${entity} ends after the end of the text`);
  if (!text.slice(0, offset).isWellFormed()) throw badRequest("entity begins in a middle of a UTF-16 symbol");
  if (!text.slice(0, offset + length).isWellFormed()) throw badRequest(`${entity} ends in a middle of a UTF-16 symbol`);
  if (type === "text_link" && !isLinkable(url)) throw badRequest(`entity URL '${url}' is invalid: Wrong HTTP URL`);
}

function checkNesting(entities: Entity[]) {
  const end = (entity: Entity) => entity.offset + entity.length;
  const holds = (outer: Entity, inner: Entity) =>
    outer.offset <= inner.offset && end(inner) <= end(outer) && mayHold(outer.type, inner.type);
  for (const [index, a] of entities.entries()) {
    for (const b of entities.slice(index + 1)) {
      if (end(a) <= b.offset || end(b) <= a.offset || holds(a, b) || holds(b, a)) continue;
      throw badRequest(`can't parse entities: ${a.type} at ${a.offset} cannot overlap ${b.type} at ${b.offset}`);
    }
  }
}

function mayHold(outer: string, inner: string) {
  if (QUOTES.includes(outer)) return !QUOTES.includes(inner);
  if (CODE.includes(outer) || CODE.includes(inner)) return false;
  return STYLES.includes(outer) || STYLES.includes(inner);
}

/** Trailing white space always goes; leading white space goes up to the first entity. */
function trim(text: string, entities: Entity[]): Formatted {
  const end = text.trimEnd().length;
  const kept = entities.filter(({ offset }) => offset < end);
  const start = Math.min(text.length - text.trimStart().length, ...kept.map(({ offset }) => offset));
  return {
    text: text.slice(start, end),
    entities: kept.map((it) => ({ ...it, offset: it.offset - start, length: Math.min(it.length, end - it.offset) })),
  };
}
