// The demo's stand-in for a model. Its words are fixed; the commands that it calls run for real in the sandbox.
import { bash, type ModelRequest, type Step, tool } from "../support/model/index.ts";
import { blocksOf } from "../support/model/request.ts";

const LABEL = "(Scripted model)";
const COLOURS = { Teal: "#0f766e", Coral: "#e2553f", Indigo: "#4338ca" };

const PAGE = `<!doctype html>
<meta charset="utf-8">
<title>Hello from Berth</title>
<link rel="stylesheet" href="colour.css">
<style>
  body { margin: 0; height: 100vh; display: grid; place-content: center; text-align: center;
         font: 20px sans-serif; color: white; background: var(--colour); }
</style>
<h1>⚓ Hello from Berth</h1>
<p>Built in the container $(uname -n) on $(date -u '+%F at %R UTC').</p>`;

const colourIn = (answer: string) => Object.keys(COLOURS).find((name) => new RegExp(name, "i").test(answer));

/** Each step is given the results of all the steps before it. */
const STEPS: ((results: string[]) => Step)[] = [
  () => bash(`mkdir -p hello && cat > hello/index.html <<PAGE\n${PAGE}\nPAGE`, { description: "Write the page" }),
  () =>
    tool("ask_user", { question: `${LABEL} I wrote a little web page. Which colour?`, options: Object.keys(COLOURS) }),
  ([, answer]) => {
    const commands = [
      `echo ':root { --colour: ${COLOURS[colourIn(answer) ?? "Teal"]} }' > hello/colour.css`,
      `playwright screenshot --viewport-size=800,450 "file://$PWD/hello/index.html" hello/page.png > /dev/null`,
      "realpath hello/page.png",
    ];
    return bash(commands.join(" && "), { description: "Colour the page and take a screenshot" });
  },
  ([, , output]) =>
    tool("send_image", { file_path: /^\/.*page\.png$/m.exec(output)?.[0], caption: "The page, in Chromium" }),
  ([, answer]) =>
    `${LABEL} I built \`hello/index.html\` in ${colourIn(answer)?.toLowerCase() ?? "teal (I know only three colours)"} ` +
    "and checked it in Chromium. I build this page whatever the task; the container, the commands and the screenshot are real.",
];

const LATER =
  `${LABEL} Your message reached the same session, but I am a script and cannot act on it. ` +
  "Try /status, /kill or /new, or run `npm run demo -- --live` for the real model.";

/** The next step follows from the conversation alone, so every session gets the whole script. */
export function demoStep({ body: { messages } }: ModelRequest): Step {
  const blocks = messages.flatMap((turn) => blocksOf(turn.content));
  const results = blocks.filter((block) => block.type === "tool_result");
  const replies = messages.filter((turn) => turn.role === "assistant");
  if (replies.length > results.length) return LATER;

  const texts = results.map((result) =>
    blocksOf(result.content)
      .map((block) => block.text)
      .join("\n"),
  );
  if (results.at(-1)?.is_error) return `${LABEL} My last step did not finish, so I stop here: ${texts.at(-1)}`;
  return STEPS[results.length](texts);
}
