import { randomBytes } from "node:crypto";
import { copyFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { composeProject, ROOT } from "../support/project.ts";
import { until } from "../support/until.ts";

const name = `berth-whisper-${randomBytes(4).toString("hex")}`;
const folder = await mkdtemp(join(tmpdir(), name));

const withModel = (model: string) =>
  composeProject(name, ["test/support/whisper/compose.yaml"], {
    BERTH_BASE_IMAGE: process.env.BERTH_BASE_IMAGE,
    BERTH_BUILD_NETWORK: process.env.BERTH_BUILD_NETWORK,
    COMPOSE_PROFILES: "whisper",
    WHISPER_MODEL: model,
    WHISPER_MODEL_URL: "http://models:8080/",
    FAKES_DIR: folder,
  });
const { compose, remove } = withModel("");

/** A very small model with no weights, which whisper.cpp loads and runs, and which hears nothing. */
function emptyModel() {
  const numbers = (...values: number[]) => Buffer.from(Int32Array.from(values).buffer);
  const [magic, tokens, mels, bins, float16] = [0x67676d6c, 51865, 80, 201, 1];
  const [width, heads, layers] = [64, 1, 1];
  return Buffer.concat([
    numbers(magic, tokens, 1500, width, heads, layers, 448, width, heads, layers, mels, float16),
    numbers(mels, bins),
    Buffer.alloc(mels * bins * 4),
    numbers(1, 1),
    Buffer.from(" "),
  ]);
}

beforeAll(async () => {
  await writeFile(join(folder, "model.bin"), emptyModel());
  await copyFile(join(ROOT, "test/support/voice.ogg"), join(folder, "voice.ogg"));
  await copyFile(join(ROOT, "test/support/whisper/models.ts"), join(folder, "models.mts"));
  await compose("build", "whisper");
  await compose("up", "--detach", "models");
  await until(async () => (await compose("logs", "models")).includes("Listening"));
});

afterAll(async () => {
  await remove();
  await rm(folder, { recursive: true });
});

const curl = (...args: string[]) => compose("exec", "-T", "models", "curl", "--silent", "--fail", ...args);
const stored = () => compose("run", "--rm", "-T", "whisper", "ls", "-A", "/var/lib/berth");

function transcribe() {
  const fields = ["file=@/fakes/voice.ogg", "model=whisper-1", "response_format=json"];
  const url = "http://whisper.berth.invalid:8080/v1/audio/transcriptions";
  return until(async () => JSON.parse(await curl(url, ...fields.flatMap((field) => ["--form", field]))));
}

test.each([
  ["missing", /^Could not fetch ggml-missing.bin: .*404\. Check WHISPER_MODEL/],
  ["page", /^Could not fetch ggml-page.bin: the answer is not a model/],
  ["cut", /^Could not fetch ggml-cut.bin: .*bytes/],
  ["../base", /^WHISPER_MODEL is wrong/],
])("the model %s cannot be had: one line says why, and nothing is kept", async (model, reason) => {
  const failure = await withModel(model)
    .compose("run", "--rm", "-T", "whisper")
    .catch((error: unknown) => error);

  expect(failure).toMatchObject({ code: 1, stderr: expect.stringMatching(new RegExp(reason, "m")) });
  expect(await stored()).toBe("");
});

test("a slow first download does not hold up the start, a voice note is accepted, and the model is kept", async () => {
  await compose("up", "--detach", "--wait", "whisper");
  expect(await stored()).toBe("partial");

  await curl("http://models:8080/finish");
  expect(await transcribe()).toEqual({ text: expect.any(String) });
  expect(await compose("logs", "whisper")).toMatch(/processing 'voice.ogg' \(\d+ samples, 1\.4 sec\).*lang = auto/);

  await compose("up", "--detach", "--wait", "--force-recreate", "whisper");
  expect(await transcribe()).toEqual({ text: expect.any(String) });
  expect(await stored()).toBe("ggml-base-q8_0.bin");
  expect((await compose("logs", "models")).match(/ggml-base-q8_0\.bin/g)).toHaveLength(1);
});
