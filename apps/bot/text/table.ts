// A table for a phone: columns where they fit its width, else each row as a small record.
import { renderInline } from "./inline.ts";
import { join, pre, rich, type Rich, styled } from "./rich.ts";
import type { Node } from "./tree.ts";

const PHONE_COLUMNS = 32;
/** Other characters are not one column wide in every font. */
const NARROW = /^[ -~\u00a1-\u02af\u0370-\u0481–—…]*$/;

const lettersIn = (text: string) => text.replace(/[\s|:\\>-]/g, "").length;

function asColumns(rows: Rich[][], header: Node[]): Rich | null {
  const isPlain = ({ text, entities }: Rich) => NARROW.test(text) && entities.every(({ type }) => type !== "text_link");
  const widths = header.map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.text.length ?? 0), 0),
  );
  if (widths.reduce((sum, width) => sum + width + 2, -2) > PHONE_COLUMNS || !rows.flat().every(isPlain)) return null;
  const isRight = header.map(({ token }) => token.attrGet("style") === "text-align:right");
  const line = (cells: string[]) =>
    cells
      .map((cell, column) => cell[isRight[column] ? "padStart" : "padEnd"](widths[column] ?? 0))
      .join("  ")
      .trimEnd();
  const [first = [], ...body] = rows.map((row) => row.map(({ text }) => text));
  return pre([first, widths.map((width) => "-".repeat(width)), ...body].map(line).join("\n"));
}

function asRecords([header = [], ...body]: Rich[][]): Rich {
  // A long heading would fill the screen if every row repeated it.
  if (body.length === 0 || header.length <= 2 || header.some(({ text }) => text.length > PHONE_COLUMNS)) {
    const line = ([name = rich(""), ...rest]: Rich[]) => join([styled("bold", name), join(rest, " · ")], ": ");
    return join([styled("italic", join(header, " · ")), ...body.map(line)], "\n");
  }
  const isUsed = header.map((_, column) => body.some((row) => row[column]?.text));
  const record = (row: Rich[]) =>
    row.map((cell, column) => {
      const line = (cell.text || !isUsed[column]) && join([header[column], cell], ": ");
      return column === 0 && line ? styled("bold", line) : line;
    });
  return join(
    body.map((row) => join(record(row), "\n")),
    "\n\n",
  );
}

export function renderTable(table: Node, source: string[]): Rich {
  const cells = table.children.flatMap((section) => section.children).map((row) => row.children);
  const tokens = cells.map((row) => row.flatMap((cell) => cell.children.map(({ token }) => token)));
  // The parser drops the cells of a row that has more than the header.
  if (
    lettersIn(
      tokens
        .flat()
        .map(({ content }) => content)
        .join(""),
    ) < lettersIn(source.join(""))
  )
    return pre(source.join("\n"));
  const rows = tokens.map((row) => row.map(renderInline));
  return asColumns(rows, cells[0] ?? []) ?? asRecords(rows);
}
