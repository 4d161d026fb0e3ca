import * as fc from "fast-check";

/** Checks a property on the same cases in every run. */
export function check<Values>(property: fc.Property<Values>): Promise<void> {
  return fc.assert(property, { seed: 20270102, numRuns: 300 });
}

/** Any UTF-16, lone surrogates too. */
export const anyText = (maxLength = 60) =>
  fc.string({
    unit: fc.oneof(
      fc.integer({ min: 0, max: 0xffff }).map((code) => String.fromCharCode(code)),
      fc.constantFrom(" ", "\n", ".", "/", "a", "é", "🙂"),
    ),
    maxLength,
    size: "max",
  });

export { fc };
