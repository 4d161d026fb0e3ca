// Runs one task on the real stack, and draws its chat in mid-turn and at the end.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { bash, gate, tool } from "../support/model/index.ts";
import { ROOT } from "../support/project.ts";
import { startStack } from "../support/stack.ts";
import { until } from "../support/until.ts";
import { pageOf, screenOf } from "./draw.ts";

const PAGE = `<meta charset="utf-8"><body style="margin:0;padding:18px 24px;font:22px sans-serif;background:#16212e;color:white">
<h2 style="margin:0 0 10px">Tip calculator</h2>Bill $84.00 · tip 15% · 3 people
<p style="margin:12px 0 0;font-size:40px;color:#7fd6a4">$32.20 each</p>`;

const ANSWER = `The tip calculator is ready, **in dark colours**. It is one file, \`tip.html\`.

| Bill | Tip | People | Each |
|--:|--:|--:|--:|
| 84.00 | 15% | 3 | 32.20 |
| 20.00 | 10% | 1 | 22.00 |

- Shares are rounded up to the cent.
- I checked it in Chromium at a phone's width.`;

const plan = (inHand: number) =>
  tool("TodoWrite", {
    todos: ["Write the page", "Check the sums", "Take a screenshot"].map((content, at) => ({
      content,
      activeForm: content,
      status: at < inHand ? "completed" : at === inHand ? "in_progress" : "pending",
    })),
  });

const stack = await startStack();
try {
  const { owner, model } = stack;
  const [checking, path] = [gate(), "/home/agent/workspace/tip.html"];
  model.on(
    "Build a tip calculator",
    tool("ask_user", {
      question: "Should it split the bill between people?",
      options: ["Yes, split it", "No, just the tip"],
    }),
    [plan(0), tool("Write", { file_path: path, content: PAGE })],
    checking.step([
      plan(1),
      "The page is written. Now I'll try a few bills on it.",
      bash("sleep 10", { description: "Check the sums" }),
    ]),
  );
  model.on(
    "Dark colours",
    [plan(2), bash(`playwright screenshot --viewport-size=480,180 file://${path} tip.png`)],
    tool("send_image", { file_path: "tip.png", caption: "Three people, 15%" }),
    ANSWER,
  );
  owner.say("Build a tip calculator page and show me");
  await owner.tap(await owner.sees("split the bill"), "Yes, split it");
  const status = await owner.sees("Continuing [");
  await checking.reached;
  checking.open();
  await until(() => status.text.includes("▸ Check the sums"));
  const later = owner.say("Dark colours, please");
  await until(() => status.text.includes("unread"));
  const during = screenOf(owner.messages);
  await owner.sees("Done [");
  await until(() => status.deleted && later.reaction);
  const after = screenOf(owner.messages.slice(owner.messages.indexOf(later)));

  await writeFile(join(stack.fakesDir, "chat.html"), pageOf([during, after]));
  const shoot = `const { chromium } = require("playwright"); (async () => {
    const browser = await chromium.launch();
    const page = await browser.newPage({ viewport: { width: 780, height: 100 }, deviceScaleFactor: 1.5 });
    await page.goto("file:///in/chat.html");
    console.log((await page.screenshot({ fullPage: true })).toString("base64"));
    await browser.close();
  })()`;
  const drawn = await stack.docker(
    "run",
    "--rm",
    "--network=none",
    `--volume=${stack.fakesDir}:/in:ro`,
    "berth-sandbox",
    "node",
    "-e",
    shoot,
  );
  await writeFile(join(ROOT, "docs/chat.png"), Buffer.from(drawn, "base64"));
} finally {
  await stack.stop();
}
