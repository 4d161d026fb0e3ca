// npm run chaos [-- --seed N --tasks N]
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { z } from "zod";
import { runChaos } from "./chaos.ts";

const { values } = parseArgs({
  options: { seed: { type: "string", default: "1" }, tasks: { type: "string", default: "200" } },
});
const { seed, tasks } = z
  .object({ seed: z.coerce.number().int(), tasks: z.coerce.number().int().min(1).max(10_000) })
  .parse(values);

const report = (done: number) => done % 20 === 0 && console.error(`${done} of ${tasks} tasks`);
const { counts, kills, sendsCutOff, evidence } = await runChaos({ seed, tasks, report });
console.log(`Seed ${seed}: ${tasks} tasks, ${kills} kills.`);
console.table({
  "Tasks lost": counts.tasksLost,
  "Commands run twice": counts.commandsRunTwice,
  "Answers lost": counts.answersLost,
  "Answers repeated, send cut off by the kill": sendsCutOff,
  "Answers repeated otherwise": counts.answersRepeated,
  Leftovers: counts.leftovers,
});
if (evidence) {
  const path = join(tmpdir(), `berth-chaos-${seed}.log`);
  writeFileSync(path, evidence);
  console.log(`The chat and the logs are in ${path}.`);
}
process.exit(evidence ? 1 : 0);
