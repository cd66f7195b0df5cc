#!/usr/bin/env node
"use strict";
// Replaces this process by the static program beside it.

const { existsSync } = require("node:fs");

const folder = `${__dirname}/${process.platform}-${process.arch}`;
if (existsSync(folder)) {
  const env = { ...process.env, PATH: `${process.env.PATH}:${folder}` };
  process.execve?.(`${folder}/guardfuzz`, ["guardfuzz", ...process.argv.slice(2)], env);
  console.error("guardfuzz needs Node 26 or later.");
} else if (process.platform === "linux") {
  console.error(`This package of guardfuzz has no program for ${process.arch}; build one with its scripts/package.`);
} else {
  console.error(`guardfuzz needs Linux. Use WSL 2, or run it from your project's folder in a container:
  docker run --rm -it --privileged -v .:/project -w /project node:26 sh -c "apt-get update && apt-get install -y bubblewrap jq && npx guardfuzz"`);
}
process.exitCode = 2;
