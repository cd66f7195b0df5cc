"use strict";
// Turns a Node that is about to run a hook into a server that runs it once for each case.
// targets/warm/server.hpp describes the messages.

const fs = require("node:fs");
const Module = require("node:module");
const v8 = require("node:v8");
const { builtin } = require("./builtins.cjs");
const { isPlainLaunch, onlyStartsTheHook, handOn, importLoader } = require("./launch.cjs");
const { Loader } = require("./modules.cjs");
const { takeOverProcess, rememberProcess } = require("./process.cjs");
const { Run, state } = require("./run.cjs");
const { watch, watchGlobals, restore } = require("./snapshot.cjs");
const { Sources } = require("./sources.cjs");

const CONTROL = 3;
const [IN_PLACE, COLD] = [2, -1];
// Node never frees some of what an ES module takes.
const MOST_MEMORY = 300 << 20;

const { readSync, writeSync } = fs;
const { setImmediate } = globalThis;
const quit = Reflect.get(process, "reallyExit").bind(process, 1);

/** @param {number} length */
function receive(length) {
  const bytes = Buffer.allocUnsafe(length);
  for (let done = 0; done < length;) done += readSync(CONTROL, bytes, done, length - done, null) || quit();
  return bytes;
}

/** @param {number} status @param {Buffer[]} parts stdout, stderr and feedback */
function answer(status, parts) {
  const head = new Int32Array(4);
  head.set([status, ...parts.map((part) => part.length)]);
  const message = Buffer.concat([Buffer.from(head.buffer), ...parts]);
  for (let done = 0; done < message.length;) done += writeSync(CONTROL, message, done);
}

function leaveNoTrace() {
  const { env } = process;
  delete env.NODE_OPTIONS;
  const rest = (env.PYTHONPATH ?? "").split(":").filter((entry) => entry !== __dirname);
  if (rest.length > 0) env.PYTHONPATH = rest.join(":");
  else delete env.PYTHONPATH;
}

async function serve() {
  const probe = fs.readFileSync(0);
  await importLoader();
  const sources = new Sources();
  await sources.borrowSteps();
  const plugin = require(`${__dirname}/plugin.cjs`);
  const loader = new Loader(sources, plugin);
  const restoreProcess = rememberProcess();
  let served = 0;

  function next() {
    const input = receive(new Int32Array(Uint8Array.from(receive(4)).buffer)[0]);
    setImmediate(() => {
      process.chdir(folder);
      state.run = new Run(input);
      plugin.begin?.();
      loader.runHook();
    });
  }

  function conclude() {
    const run = /** @type {InstanceType<typeof Run>} */ (state.run);
    state.run = null;
    const restored = restore();
    const feedback = Buffer.from(plugin.end?.() ?? []);
    restoreProcess(run);
    if (run.obstacle) answer(COLD, [Buffer.from(run.obstacle)]);
    else answer(run.status, [...run.output.map((chunks) => Buffer.concat(chunks)), feedback]);
    if (!restored || !run.reusable || (++served % 64 === 0 && process.memoryUsage.rss() > MOST_MEMORY))
      quit();
    next();
  }

  // By name, since a reset of the sandbox may make the folder anew.
  const folder = process.cwd();
  writeSync(1, probe);
  writeSync(2, "\n");
  takeOverProcess(conclude);
  builtin("fs/promises", () => fs.promises);
  watchGlobals();
  // The number of listeners is put back along with them.
  watch(
    process,
    Reflect.ownKeys(process).filter((key) => key !== "_eventsCount"),
  );
  answer(IN_PLACE, []);
  next();
}

if (!isPlainLaunch()) {
  // A wrapper may ask Node something before it chooses the hook, and must get the usual answer.
  leaveNoTrace();
} else if (onlyStartsTheHook()) {
  handOn();
} else {
  leaveNoTrace();
  // Each case makes the hook's functions and classes anew, so optimized code would only be thrown away.
  v8.setFlagsFromString("--no-opt --no-maglev --no-flush-bytecode --no-parallel-scavenge");
  Reflect.set(Module, "runMain", () => serve().catch(quit));
}
