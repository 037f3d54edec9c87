#!/usr/bin/env node
// Starts the binary from this platform's package, and ends as it ends.

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

/** @type {NodeJS.Signals[]} */
const PASSED_ON = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

/** @returns {string} */
function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `@mcp-evolution/${platform}`;
  /** @type {{optionalDependencies: Record<string, string>}} */
  const manifest = require(`${__dirname}/package.json`);
  if (!(name in manifest.optionalDependencies)) {
    const built = Object.keys(manifest.optionalDependencies).map((known) => known.split("/")[1]);
    fail(
      `mcp-evolution is not built for ${platform}, only for ${built.join(", ")}. Compile it: cargo install --locked mcp-evolution`,
    );
  }
  try {
    return require.resolve(`${name}/mcp-evolution${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(
      `${name}, which holds the binary, is not installed. Install mcp-evolution again, without --omit=optional.`,
    );
  }
}

const binary = findBinary();
/** @param {NodeJS.Signals} signal */
function passOn(signal) {
  // Windows sends Ctrl-C to the whole console, and kill() there would leave the binary no time to stop its servers.
  if (process.platform !== "win32") child.kill(signal);
}
for (const signal of PASSED_ON) process.on(signal, passOn);

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`));
child.on("exit", (code, signal) => {
  if (signal === null) process.exit(code ?? 2);
  // Node ignores some signals, so the code stands in if raising it here does not end this process.
  process.exitCode = 128 + constants.signals[signal];
  process.removeAllListeners(signal);
  // SIGUSR1 would start Node's debugger.
  if (signal !== "SIGUSR1") process.kill(process.pid, signal);
});
