/** The short model names of the pinned engines. A test checks them against the real binary. */
export const MODEL_ALIASES: readonly string[] = ["opus", "sonnet", "haiku", "fable"];
