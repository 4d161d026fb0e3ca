import { createServer, type IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";

const ENDINGS = /\.(flac|mp3|mp4|mpeg|mpga|m4a|ogg|wav|webm)$/;

/** OpenAI's transcription endpoint. It hears nothing: a test says what each next file holds. */
export class FakeTranscriber {
  key = "dummy-transcriber-key";
  hears: (string | Promise<string>)[] = [];
  requests: { audio: Buffer; model: unknown; language: unknown }[] = [];
  server = createServer((request, response) => {
    void this.#serve(request).then(([status, body]) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body)),
    );
  });

  async #serve(request: IncomingMessage): Promise<[number, object]> {
    const refuse = (status: number, message: string): [number, object] => [status, { error: { message } }];
    const { authorization, "content-type": type = "" } = request.headers;
    const form = await new Response(await buffer(request), { headers: { "content-type": type } }).formData();
    if (request.url !== "/v1/audio/transcriptions") return refuse(404, "Invalid URL");
    if (authorization !== `Bearer ${this.key}`) return refuse(401, `Incorrect API key provided: ${authorization}`);
    const [file, model, language] = ["file", "model", "language"].map((name) => form.get(name));
    if (!model) return refuse(400, "you must provide a model parameter");
    if (language && !/^[a-z]{2}$/.test(language as string)) return refuse(400, "Invalid language");
    if (!(file instanceof File) || !ENDINGS.test(file.name)) return refuse(400, "Invalid file format.");
    const audio = Buffer.from(await file.arrayBuffer());
    if (!audio.includes("OpusHead")) return refuse(400, "The audio file could not be decoded.");
    this.requests.push({ audio, model, language });
    return [200, { text: await this.hears.shift() }];
  }
}
