"use strict";
// Tells whether this Node is about to run the hook itself, and gets past the programs that only start it.

const fs = require("node:fs");

const HARMLESS_FLAGS =
  /^( --(no-warnings(=\S*)?|no-deprecation|enable-source-maps|(experimental-)?strip-types|disable-warning=\S*|max-old-space-size=\S*)| --require .*\/tsx\/dist\/preflight\.cjs| --import[ =](tsx|file:\S*\/tsx\/dist\/loader\.mjs))*$/;
const STARTS_THE_HOOK = /\/npm\/bin\/np[mx]-cli\.js$|\/tsx\/dist\/cli\.mjs$/;

// Any other parent could change the hook's input or answer.
/** @param {number} pid @returns {boolean} */
function hasPlainParents(pid) {
  const [, name, fields] = /\((.*)\) (.*)/s.exec(fs.readFileSync(`/proc/${pid}/stat`, "utf8")) ?? [];
  const [, parent, , session] = fields.split(" ").map(Number);
  if (pid !== process.pid && !fs.readFileSync(`${__dirname}/wrappers`, "utf8").split(" ").includes(name)) return false;
  return session === pid || hasPlainParents(parent);
}

function isPlainLaunch() {
  return (
    parseInt(process.versions.node) >= 26 &&
    /^--experimental-vm-modules .*main\.cjs"$/.test(process.env.NODE_OPTIONS ?? "") &&
    HARMLESS_FLAGS.test(["", ...process.execArgv].join(" ")) &&
    process.argv.length > 1 &&
    hasPlainParents(process.pid)
  );
}

const onlyStartsTheHook = () => fs.existsSync(process.argv[1]) && STARTS_THE_HOOK.test(fs.realpathSync(process.argv[1]));

// The child that gets this process's streams also gets descriptor 3, and leads a session as a plain launch does.
function handOn() {
  /** @type {any} */
  const { prototype } = require("node:child_process").ChildProcess;
  const { spawn } = prototype;
  /** @param {{stdio: unknown, args: string[], detached: boolean}} options */
  prototype.spawn = function (options) {
    const { args } = options;
    const shell = args[1] === "-c";
    if (/^inherit(,inherit,inherit)?$/.test(String(options.stdio)) && !(shell && /[;&|<>\n]/.test(args[2]))) {
      if (shell) args[2] = `exec ${args[2]}`;
      Object.assign(options, { stdio: [0, 1, 2, 3], detached: true });
    }
    return spawn.call(this, options);
  };
}

// Node would do this on its way to the hook.
async function importLoader() {
  const name = /--import[ =](\S+)/.exec(process.execArgv.join(" "))?.[1];
  const here = require("node:module").createRequire(`${process.cwd()}/`);
  if (name) await import(name.startsWith("file:") ? name : here.resolve(name));
}

module.exports = { isPlainLaunch, onlyStartsTheHook, handOn, importLoader };
