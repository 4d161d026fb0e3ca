import { createWriteStream } from "node:fs";
import { encodePNGToStream, make, registerFont } from "pureimage";
import { dollars } from "../../shared/words.ts";

const FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";
const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [1000, 560, 150, 960, 100, 490];

/** 1, 2 or 5 times a power of ten, so that four steps or fewer reach the highest bar. */
function stepFor(highest: number): number {
  const power = 10 ** Math.floor(Math.log10(highest / 4));
  return ([1, 2, 5].find((factor) => 4 * factor * power >= highest) ?? 10) * power;
}

/** One bar a day, the last of which is today's. */
export async function drawChart(days: { day: string; usd: number }[], path: string): Promise<void> {
  registerFont(FONT, "sans").loadSync();
  const image = make(WIDTH, HEIGHT);
  const pen = image.getContext("2d");
  function box(colour: string, x: number, y: number, width: number, height: number): void {
    pen.fillStyle = colour;
    pen.fillRect(Math.round(x), Math.round(y), Math.round(width), Math.round(height));
  }
  function write(text: string, points: number, x: number, y: number, align: "left" | "center" | "right"): void {
    Object.assign(pen, { fillStyle: "#333333", font: `${points}pt sans`, textAlign: align }).fillText(text, x, y);
  }

  box("#ffffff", 0, 0, WIDTH, HEIGHT);
  write(`Spend in the last ${days.length} days`, 34, 30, 56, "left");
  const highest = Math.max(0.04, ...days.map(({ usd }) => usd));
  const step = stepFor(highest);
  const steps = Math.ceil(highest / step);
  const heightOf = (usd: number) => ((BOTTOM - TOP) * usd) / (steps * step);
  for (let line = 0; line <= steps; line++) {
    const y = BOTTOM - heightOf(line * step);
    box("#dddddd", LEFT, y, RIGHT - LEFT, 2);
    write(step >= 1 ? `$${line * step}` : dollars(line * step), 26, LEFT - 14, y + 10, "right");
  }
  const slot = (RIGHT - LEFT) / days.length;
  for (const [at, { day, usd }] of days.entries()) {
    const [ago, height] = [days.length - 1 - at, usd > 0 ? Math.max(3, Math.round(heightOf(usd))) : 0];
    box(ago === 0 ? "#1f6fb2" : "#8dbbe0", LEFT + at * slot + 3, BOTTOM - height, slot - 6, height);
    const date = new Date(day).toLocaleDateString("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });
    if (ago % 7 === 0) write(date, 26, LEFT + (at + 0.5) * slot, BOTTOM + 42, "center");
  }
  await encodePNGToStream(image, createWriteStream(path));
}
