import type { Token } from "markdown-it";

/** Below the parser's own limit, past which it drops text. */
const MOST_DEPTH = 40;

export class TooDeep extends Error {}

export interface Node {
  token: Token;
  children: Node[];
}

/** The parser gives a flat list, in which tokens open and close. */
export function nest(tokens: Token[]): Node[] {
  const top: Node[] = [];
  const open = [top];
  for (const token of tokens) {
    const node: Node = { token, children: [] };
    if (token.nesting === -1) open.pop();
    else open.at(-1)?.push(node);
    if (token.nesting === 1 && open.push(node.children) > MOST_DEPTH) throw new TooDeep();
  }
  return top;
}
