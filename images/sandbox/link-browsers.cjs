// Puts Debian's programs where Playwright expects its own downloads. Only its registry knows those paths.
const { mkdirSync, statSync, symlinkSync, writeFileSync } = require("node:fs");
const path = require("node:path");
const { registry } = require("playwright-core/lib/coreBundle").registry;

const programs = {
  chromium: "/usr/bin/chromium-headless-shell",
  "chromium-headless-shell": "/usr/bin/chromium-headless-shell",
  ffmpeg: "/usr/bin/ffmpeg",
};

for (const [name, program] of Object.entries(programs)) {
  statSync(program);
  const expected = registry.findExecutable(name);
  mkdirSync(path.dirname(expected.executablePath()), { recursive: true });
  symlinkSync(program, expected.executablePath());
  writeFileSync(`${expected.directory}/INSTALLATION_COMPLETE`, "");
}
