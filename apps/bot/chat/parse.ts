// Reads the first words of a message.
import { MODEL_ALIASES } from "../../shared/engines.ts";

export interface Invocation {
  name: string;
  rest: string;
}

/** `/name`, `/name@bot`, or the one word `shutdown`. A path such as `/etc/hosts` is not a command. */
export function parseCommand(text: string): Invocation | null {
  if (/^\s*["'“‘]?shutdown[.!]?["'”’]?\s*$/i.test(text)) return { name: "kill", rest: "" };
  const [matched, name] = /^\s*\/([a-z]\w{0,31})(?:@\w+)?(?:[.!]?\s*$|\s+)/i.exec(text) ?? [];
  return matched && name ? { name: name.toLowerCase(), rest: text.slice(matched.length) } : null;
}

/** An id must look like one, or prose such as "Model the schema" would lose its first words. */
function asModelId(word: string, isAlone: boolean): string | null {
  const lower = word.toLowerCase();
  if (MODEL_ALIASES.includes(lower.replace(/\[1m\]$/, "")) || (lower === "default" && isAlone)) return lower;
  if (/^claude-[\w.:@[\]-]+$/.test(lower)) return lower;
  const isVersioned = /^[a-z][\w.:/@[\]-]*$/.test(word) && /\d/.test(word) && /[-:]/.test(word);
  return isVersioned ? word : null;
}

/** Takes `model <id>` off the front of a message. */
export function parseModel(message: string): { model?: string; text: string } {
  const [matched, word] = /^\s*model[^\S\r\n]+(\S{1,200})(?:\s+|$)/i.exec(message) ?? [];
  if (!matched || !word) return { text: message };
  const text = message.slice(matched.length);
  const model = asModelId(word.replace(/^["'“‘]|["'”’]?[,:.]?$/g, ""), text === "");
  return model ? { model, text } : { text: message };
}
