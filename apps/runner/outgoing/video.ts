// Telegram plays H.264 in MP4 inside the chat, and nothing else on every phone.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as z from "zod";
import { Refusal } from "../../shared/errors.ts";
import { tryJson } from "../../shared/json.ts";
import { LIMITS, MINUTE_MS, SECOND_MS } from "../../shared/limits.ts";
import type { VideoFacts } from "../../shared/protocol.ts";
import { duration, size } from "../../shared/words.ts";

const CONVERT_MS = 20 * MINUTE_MS;
const AUDIO_BITS = 64_000;
const LEAST_VIDEO_BITS = 48_000;
const SCALE = "scale='min(1280,iw)':'min(1280,ih)':force_original_aspect_ratio=decrease,pad=ceil(iw/2)*2:ceil(ih/2)*2";

const Probe = z.object({
  format: z.object({ format_name: z.string(), duration: z.coerce.number().catch(0) }),
  streams: z.array(
    z.object({
      codec_type: z.string(),
      codec_name: z.string().optional(),
      pix_fmt: z.string().optional(),
      width: z.int().default(0),
      height: z.int().default(0),
    }),
  ),
});

const run = promisify(execFile);

/** Null if it is no video. */
export async function probe(path: string): Promise<{ facts: VideoFacts; plays: boolean } | null> {
  const args = ["-v", "error", "-of", "json", "-show_format", "-show_streams", path];
  const { stdout } = await run("ffprobe", args, { timeout: MINUTE_MS }).catch(() => ({ stdout: "" }));
  const { format, streams = [] } = tryJson(Probe, stdout) ?? {};
  const [video, audio] = ["video", "audio"].map((type) => streams.find(({ codec_type }) => codec_type === type));
  if (!format || !video) return null;
  const hasCodecs =
    video.codec_name === "h264" && video.pix_fmt === "yuv420p" && (!audio || audio.codec_name === "aac");
  return {
    facts: { width: video.width, height: video.height, duration: Math.ceil(format.duration) },
    plays: hasCodecs && format.format_name.includes("mp4"),
  };
}

/** As good as the limit allows. A recording that does not state its length is converted with no cap on its rate. */
export async function convert(from: string, to: string, seconds: number, signal?: AbortSignal): Promise<void> {
  // The encoder's buffer holds a second more, and the container takes a little.
  const bits = Math.floor((0.92 * 8 * LIMITS.fileOutBytes) / (seconds + 1) - AUDIO_BITS);
  if (bits < LEAST_VIDEO_BITS)
    throw new Refusal(
      `At ${duration(seconds * SECOND_MS)}, ${from} is too long for ${size(LIMITS.fileOutBytes)}. Split it.`,
    );
  const video = `-c:v libx264 -preset veryfast -crf 24 -maxrate ${bits} -bufsize ${bits} -pix_fmt yuv420p -vf ${SCALE}`;
  const rest = `-c:a aac -b:a ${AUDIO_BITS} -sn -movflags +faststart -f mp4`;
  const args = ["-nostdin", "-v", "fatal", "-i", from, ...`${video} ${rest}`.split(" "), to];
  await run("ffmpeg", args, { signal, timeout: CONVERT_MS }).catch(() => {
    throw new Refusal(`ffmpeg could not convert ${from}. It can still go as a file.`);
  });
}
