// Makes a package's tarball in OUT: that of one platform's binary, or with no more arguments the launcher's.
//
//     node packaging/npm/pack.js OUT [TARGET BINARY]

const { execSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

/**
 * Node's platform and architecture for each Rust target.
 * @type {Record<string, [string, string]>}
 */
const PLATFORMS = {
  "x86_64-unknown-linux-musl": ["linux", "x64"],
  "aarch64-unknown-linux-musl": ["linux", "arm64"],
  "x86_64-apple-darwin": ["darwin", "x64"],
  "aarch64-apple-darwin": ["darwin", "arm64"],
  "x86_64-pc-windows-msvc": ["win32", "x64"],
};
const ROOT = path.join(__dirname, "..", "..");

/**
 * A field of the crate's manifest.
 * @param {string} key
 * @returns {string}
 */
function crate(key) {
  const found = new RegExp(`^${key} = "(.*)"`, "m").exec(fs.readFileSync(path.join(ROOT, "Cargo.toml"), "utf8"));
  if (!found) throw new Error(`Cargo.toml has no ${key}`);
  return found[1];
}

/**
 * @param {string} out
 * @param {object} fields Those of `package.json` that are not the crate's.
 * @param {string} program The one file that is run.
 */
function pack(out, fields, program) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "kube-validate-"));
  const shared = Object.fromEntries(["version", "description", "license"].map((key) => [key, crate(key)]));
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify({ ...fields, ...shared }, null, 2));
  for (const file of [program, path.join(ROOT, "README.md"), path.join(ROOT, "LICENSE")]) {
    fs.copyFileSync(file, path.join(folder, path.basename(file)));
  }
  fs.chmodSync(path.join(folder, path.basename(program)), 0o755);
  fs.mkdirSync(out, { recursive: true });
  const env = { ...process.env, npm_config_pack_destination: path.resolve(out) };
  execSync("npm pack --silent", { cwd: folder, env, stdio: "inherit" });
  fs.rmSync(folder, { recursive: true });
}

/**
 * @param {[string, string]} platform
 * @returns {string}
 */
function packageOf(platform) {
  return ["kube-validate", ...platform].join("-");
}

const [out, target, binary] = process.argv.slice(2);
if (out && !target) {
  const binaries = Object.values(PLATFORMS).map((platform) => [packageOf(platform), crate("version")]);
  const fields = {
    name: "kube-validate",
    bin: { validate: "launch.js", "kube-validate": "launch.js" },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(binaries),
  };
  pack(out, fields, path.join(__dirname, "launch.js"));
} else if (binary && target in PLATFORMS) {
  const platform = PLATFORMS[target];
  // Yarn would otherwise keep the binary in an archive, from which it cannot be run.
  pack(out, { name: packageOf(platform), os: [platform[0]], cpu: [platform[1]], preferUnplugged: true }, binary);
} else {
  console.error(`usage: pack.js OUT [TARGET BINARY], with a TARGET among ${Object.keys(PLATFORMS).join(", ")}`);
  process.exitCode = 2;
}
