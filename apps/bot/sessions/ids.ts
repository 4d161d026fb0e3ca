import { randomInt } from "node:crypto";

const WORDS = `anchor atoll bay beacon breeze buoy cape cedar cliff compass coral cove crab crane delta dock dune
  ferry finch fjord gale gull harbor heron inlet island jetty kayak keel kelp lagoon lark marlin mast moon north oar
  orca otter pearl pier pine puffin quay raft reef river robin sail seal shell shore sloop squid star swan tern
  tide trout tuna wave whale wren yawl`.split(/\s+/);

/** Without the letters and digits that look alike. */
const SYMBOLS = "23456789abcdefghjkmnpqrstuvwxyz";

/** A word to know it by at a glance, and four symbols: `otter-7k2q`. */
export function newSessionId(): string {
  const symbols = Array.from({ length: 4 }, () => SYMBOLS[randomInt(SYMBOLS.length)]);
  return `${WORDS[randomInt(WORDS.length)]}-${symbols.join("")}`;
}

export const isSessionId = (text: string) => /^[a-z]{1,12}-[a-z0-9]{4}$/.test(text);
