// Saves conda-forge's packages of whisper.cpp for this machine in the working folder.
const { createHash } = require("node:crypto");
const { writeFile } = require("node:fs/promises");
const { simpleSolve } = require("@conda-org/rattler");

// conda-forge began to build for Arm later, so not every release has such a build.
const BUILDS = {
  x64: { platform: "linux-64", version: "==1.8.3" },
  arm64: { platform: "linux-aarch64", version: ">=1.8.3,<1.9.7" },
};

// With Debian 12's older C++ runtime the server links, then crashes.
const WANTED = ["whisper.cpp", "libstdcxx", "libgcc"];

/** The solver does not look at the machine. Told of glibc and of no GPU, it picks a CPU build. */
function glibc() {
  const version = process.report.getReport().header.glibcVersionRuntime;
  return { packageName: "__glibc", version, build: "0", filename: `__glibc-${version}-0.conda`, url: "file:///glibc" };
}

async function save({ url, sha256, filename }) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  const bytes = await response.bytes();
  if (createHash("sha256").update(bytes).digest("hex") !== sha256) throw new Error(`${url} has the wrong checksum.`);
  await writeFile(filename, bytes);
}

async function main() {
  const { platform, version } = BUILDS[process.arch];
  const solved = await simpleSolve([`whisper.cpp ${version}`], ["conda-forge"], [platform, "noarch"], [glibc()]);
  await Promise.all(solved.filter(({ packageName }) => WANTED.includes(packageName)).map(save));
}

void main();
