import { crc32, deflateSync } from "node:zlib";

export type ImageHeader = { mediaType: string; width: number; height: number };

const PNG_SIGNATURE = "\x89PNG\r\n\x1a\n";

/** The format and size that an image's own header states, or undefined if the bytes are no image. */
export function readImageHeader(bytes: Buffer): ImageHeader | undefined {
  const has = (text: string, at = 0) => bytes.toString("latin1", at, at + text.length) === text;
  const header = (format: string, [width, height]: number[]) => ({ mediaType: `image/${format}`, width, height });
  try {
    if (has(PNG_SIGNATURE)) return header("png", [bytes.readUInt32BE(16), bytes.readUInt32BE(20)]);
    if (has("GIF8")) return header("gif", [bytes.readUInt16LE(6), bytes.readUInt16LE(8)]);
    if (has("\xff\xd8\xff")) return header("jpeg", jpegSize(bytes));
    if (has("RIFF") && has("WEBP", 8)) return header("webp", webpSize(bytes));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  return undefined;
}

function jpegSize(bytes: Buffer) {
  for (let at = 2; ; at += 2 + bytes.readUInt16BE(at + 2)) {
    const marker = bytes.readUInt8(at + 1);
    const startsFrame = marker >= 0xc0 && marker <= 0xcf && ![0xc4, 0xc8, 0xcc].includes(marker);
    if (startsFrame) return [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
  }
}

function webpSize(bytes: Buffer) {
  const variant = bytes.toString("latin1", 12, 16);
  if (variant === "VP8X") return [bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (variant === "VP8 ") return [bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
  const packed = bytes.readUInt32LE(21);
  return [(packed & 0x3fff) + 1, ((packed >> 14) & 0x3fff) + 1];
}

/** A valid, black PNG. */
export function png(width = 16, height = 16): Buffer {
  const u32 = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type: string, ...parts: Buffer[]) => {
    const body = Buffer.concat([Buffer.from(type), ...parts]);
    return Buffer.concat([u32(body.length - 4), body, u32(crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from(PNG_SIGNATURE, "latin1"),
    chunk("IHDR", u32(width), u32(height), Buffer.of(8, 0, 0, 0, 0)),
    chunk("IDAT", deflateSync(Buffer.alloc((width + 1) * height))),
    chunk("IEND"),
  ]);
}
