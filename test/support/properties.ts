import * as fc from "fast-check";

/** The same cases on every run. */
fc.configureGlobal({ seed: 20270102, numRuns: 300 });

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
