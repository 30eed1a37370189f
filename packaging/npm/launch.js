#!/usr/bin/env node
// Runs the binary of the platform's own package, which npm has picked from the optional dependencies.

const { spawn } = require("node:child_process");

/**
 * @param {string} problem
 * @returns {never}
 */
function fail(problem) {
  console.error(`error: ${problem}`);
  process.exit(2);
}

/** @returns {string} */
function binary() {
  const name = `kube-validate-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/validate${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(`${name} is not installed: optional dependencies were left out, or there is no binary for this platform`);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
// `--watch` and the language server run until they are told to stop.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => fail(`cannot run validate: ${error.message}`));
child.on("exit", (code, signal) => {
  process.exitCode = code ?? 2;
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
