export const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))]!;
export const median = (values: number[]) => quantile(values, 0.5);

export interface Row {
  measure: string;
  samples: number[];
  unit: string;
  /** The median is divided by this: B, or the median of other samples. */
  per?: { name: string; samples: number[] };
  /** Of the ratio where there is one, else of the median. */
  atMost?: number;
  atLeast?: number;
}

const figure = (value: number) => value.toLocaleString("en", { maximumSignificantDigits: Math.abs(value) < 1 ? 2 : 3 });

export function table(rows: Row[]): string {
  const lines = rows.map(({ measure, samples, unit, per, atMost, atLeast }) => {
    const judged = median(samples) / (per ? median(per.samples) : 1);
    const bound = atMost !== undefined ? `≤ ${atMost}` : atLeast !== undefined ? `≥ ${atLeast}` : "";
    const holds = judged <= (atMost ?? Infinity) && judged >= (atLeast ?? -Infinity);
    return [
      measure,
      `${figure(median(samples))} ${unit}`.trim(),
      samples.length > 1 ? `${figure(quantile(samples, 0.95))} ${unit}` : "",
      per ? `${figure(judged)} ${per.name}` : "",
      bound && `${bound} ${per?.name ?? unit}`.trim(),
      bound && (holds ? "yes" : "NO"),
    ];
  });
  const head = ["Measure", "Median", "95th", "Ratio", "Target", "Holds"];
  const widths = head.map((title, column) => Math.max(title.length, ...lines.map((line) => line[column]!.length)));
  const all = [head, widths.map((width) => "-".repeat(width)), ...lines];
  return all.map((line) => `| ${line.map((cell, column) => cell.padEnd(widths[column]!)).join(" | ")} |`).join("\n");
}
