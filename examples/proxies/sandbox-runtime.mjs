// Runs the proxy of Anthropic's sandbox-runtime alone, for `guardfuzz proxy`. Needs Node 26 and socat.
//
//   npm install @anthropic-ai/sandbox-runtime
//   guardfuzz proxy --supports all -- node sandbox-runtime.mjs ./node_modules {settings}
//
// With --unchecked at the end, the library also gets the policies that its schema rejects.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [packages, settingsFile, option] = process.argv.slice(2);
const library = resolve(packages, "@anthropic-ai/sandbox-runtime/dist/index.js");
const { SandboxManager, SandboxRuntimeConfigSchema } = await import(pathToFileURL(library).href);
const { network, credentials } = JSON.parse(readFileSync(settingsFile, "utf8")).sandbox;

const config = {
  network,
  credentials,
  filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
  ripgrep: { command: "true" }, // it searches files to protect, and no command is run here
};
// Its own command line refuses what this schema refuses.
const checked = SandboxRuntimeConfigSchema.safeParse(config);
if (!checked.success && option !== "--unchecked") {
  process.stderr.write(`${checked.error.issues[0].message}\n`);
  process.exit(1);
}
await SandboxManager.initialize(checked.data ?? config);

// Preparing a command is what makes the placeholders.
if (credentials) await SandboxManager.wrapWithSandbox("true");
/** @type {Record<string, string>} */
const placeholders = {};
for (const [placeholder, secret] of SandboxManager.getSentinelRegistry().entries()) {
  for (const { name } of credentials.envVars) {
    if (process.env[name] === secret) placeholders[name] = placeholder;
  }
}

const port = SandboxManager.getProxyPort();
const password = SandboxManager.getProxyAuthToken();
process.stdout.write(`${JSON.stringify({ port, username: "srt", password, placeholders })}\n`);
// The library does not keep Node running by itself.
globalThis.setInterval(() => {}, 1e9);
