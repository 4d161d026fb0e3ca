import type { IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { badRequest } from "./refusal.ts";

export type Params = Record<string, any>;

export class Upload {
  name: string;
  bytes: Buffer;

  constructor(name: string, bytes: Buffer) {
    this.name = name;
    this.bytes = bytes;
  }
}

/** Forms carry only strings; these fields hold JSON. */
const JSON_FIELD =
  /^(\w*entities|reply_(markup|parameters)|\w+_options|allowed_updates|commands|scope|reaction|disable_\w+|drop_\w+|allow_\w+)$/;

/** A call's parameters in one shape, whichever encoding carried them. `attach://` references become Uploads. */
export async function readParams(request: IncomingMessage, query: URLSearchParams): Promise<Params> {
  const type = request.headers["content-type"] ?? "";
  const body = await buffer(request);
  const boundary = /^multipart\/form-data;.*boundary="?([^";]+)/.exec(type)?.[1];
  if (boundary) return fromForm([...query, ...parts(body, boundary)]);
  if (!type.startsWith("application/json")) return fromForm([...query, ...new URLSearchParams(body.toString())]);
  return { ...fromForm([...query]), ...parseJson(body.toString() || "{}", "request") };
}

function fromForm(fields: [string, string | Upload][]): Params {
  const form = new Map(fields);
  const decode = (name: string, value: string | Upload): unknown => {
    if (value instanceof Upload) return value;
    if (value.startsWith("attach://")) return form.get(value.slice("attach://".length)) ?? value;
    if (name === "media") return parseJson(value, name).map((it: Params) => ({ ...it, media: decode("", it.media) }));
    return JSON_FIELD.test(name) ? parseJson(value, name) : value;
  };
  return Object.fromEntries(fields.map(([name, value]) => [name, decode(name, value)]));
}

function parseJson(text: string, name: string) {
  try {
    return JSON.parse(text);
  } catch {
    throw badRequest(`can't parse ${name} JSON object`);
  }
}

// grammY leaves file names unquoted, which Node's own form parser refuses.
function* parts(multipart: Buffer, boundary: string): Generator<[string, string | Upload]> {
  const body = Buffer.concat([Buffer.from("\r\n"), multipart]);
  const delimiter = `\r\n--${boundary}`;
  for (let start = body.indexOf(delimiter), end; (end = body.indexOf(delimiter, start + 1)) !== -1; start = end) {
    const headEnd = body.indexOf("\r\n\r\n", start);
    const head = body.toString("utf8", start, headEnd);
    const content = body.subarray(headEnd + 4, end);
    const field = /;\s*name="([^"]*)"/.exec(head)?.[1] ?? "";
    const file = /;\s*filename=(?:"([^"]*)"|([^;\r]*))/.exec(head);
    yield [field, file ? new Upload(file[1] ?? file[2], content) : content.toString()];
  }
}
