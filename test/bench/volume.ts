// Bytes and steps in bulk.
import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { bash, tool } from "../support/model/index.ts";
import { type Rig, times } from "./rig.ts";
import { median, type Row } from "./table.ts";

export async function gateway({ stack, settle, turn, kill, weigh, containerOf, service, runOn }: Rig): Promise<Row[]> {
  const { id } = await turn("/new ");
  await settle();
  const [sandbox, proxy] = [await containerOf(id), await service("gateway")];
  const token = /"BERTH_TOKEN=(.*?)"/.exec(await stack.docker("inspect", sandbox))![1]!;
  const calls = [
    "node",
    "--input-type=module",
    "-e",
    await readFile(join(import.meta.dirname, "inside/calls.mjs"), "utf8"),
  ];
  const direct = median(
    JSON.parse(await runOn("default", "berth-sandbox", [...calls, "http://model:8082", stack.secrets.apiKey])),
  );
  const through: number[] = JSON.parse(await stack.docker("exec", sandbox, ...calls, "http://gateway:8080", token));

  const download = (flag = "") => [
    "sh",
    "-c",
    `for i in $(seq 9); do curl -sf ${flag} -o /dev/null -w '%{speed_download} ' 11.79.0.10:8000; done`,
  ];
  const rates = (output: string) => output.split(" ").map((rate) => Number(rate) / 2 ** 20);
  const plain = rates(await runOn("world", "berth-sandbox", download()));
  const before = (await weigh(proxy)).megabytes;
  const proxied = rates(await stack.docker("exec", sandbox, ...download()));
  const tunnelled = rates(await stack.docker("exec", sandbox, ...download("--proxytunnel")));
  const slow = "for i in $(seq 100); do curl -s -m 6 --limit-rate 1M -o /dev/null 11.79.0.10:8000 & done; wait";
  const reading = stack.docker("exec", sandbox, "sh", "-c", slow);
  const growth =
    Math.max(...(await times(5, () => pause(1000).then(async () => (await weigh(proxy)).megabytes)))) - before;
  await reading;
  await kill(id);
  return [
    {
      measure: "What the gateway adds to a model call",
      samples: through.map((ms) => ms - direct),
      unit: "ms",
      atMost: 3,
    },
    { measure: "A 200 MB download, direct", samples: plain, unit: "MB/s" },
    {
      measure: "The same, through the gateway",
      samples: proxied,
      unit: "MB/s",
      per: { name: "×", samples: plain },
      atLeast: 0.5,
    },
    {
      measure: "The same, by CONNECT",
      samples: tunnelled,
      unit: "MB/s",
      per: { name: "×", samples: plain },
      atLeast: 0.5,
    },
    { measure: "The gateway's peak growth, with 100 slow readers too", samples: [growth], unit: "MB" },
  ];
}

export async function files({ stack, settle, turn, kill }: Rig): Promise<Row[]> {
  const { id } = await turn("/new ", { steps: [bash("head -c 50000000 /dev/urandom > out.bin")] });
  const out = await times(5, async () => {
    await settle();
    const { script } = await turn("", { steps: [tool("send_file", { file_path: "out.bin" })] });
    const arrival = await stack.owner.sees((it) => it.file);
    const call = stack.tg.calls.findLast(({ method }) => method === "sendDocument")!;
    return { spooledMs: call.at - script.requests[0]!.at, wholeMs: arrival.at - script.requests[0]!.at };
  });
  const inward = await times(5, async (index) => {
    await settle();
    const script = stack.model.on(`File number ${index}.`, `Got file ${index}.`);
    const sent = stack.owner.sendDocument("in.bin", randomBytes(20_000_000), { caption: `File number ${index}.` });
    await stack.owner.sees(`Got file ${index}.`);
    return script.requests[0]!.at - sent.at;
  });
  await kill(id);
  return [
    {
      measure: "A 50 MB file, from the tool call to its upload's start",
      samples: out.map((it) => it.spooledMs),
      unit: "ms",
    },
    { measure: "The same, until the fake Telegram has parsed it", samples: out.map((it) => it.wholeMs), unit: "ms" },
    { measure: "A 20 MB file, from Telegram to the model", samples: inward, unit: "ms" },
  ];
}

/** In 100 steps of 20 calls each. */
export async function toolCalls({ stack, settle, turn, kill, plainRun }: Rig): Promise<Row[]> {
  const steps = () =>
    Array.from({ length: 100 }, (_, step) => Array.from({ length: 20 }, (_, call) => bash(`echo ${step} ${call}`)));
  const span = ({ requests }: { requests: { at: number }[] }) => [(requests[100]!.at - requests[0]!.at) / 1000];
  await settle();
  const bare = stack.model.on("Many bare calls.", ...steps(), "Over.");
  await plainRun("Many bare calls.");
  const { id, script, toChatMs } = await turn("/new ", { steps: steps() });
  await kill(id);
  return [
    {
      measure: "A turn of 2,000 tool calls, against the bare CLI",
      samples: span(script),
      unit: "s",
      per: { name: "×", samples: span(bare) },
    },
    { measure: "Its answer, after the model's last byte", samples: [toChatMs], unit: "ms" },
  ];
}
