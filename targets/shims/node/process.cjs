"use strict";
// Gives each case its own streams, timers, clock, listeners and exit.

const { Console } = require("node:console");
const { closeSync } = require("node:fs");
const { Readable, Writable } = require("node:stream");
const timers = require("node:timers");
const { STOP, state, living, giveUp, intercept, forbid } = require("./run.cjs");

const { setImmediate } = timers;
const emit = process.emit.bind(process);

/** @template {object} T @param {T} stream @param {number} fd */
function asStandard(stream, fd) {
  const socketOnly = () => giveUp("uses a stream as a socket");
  return Object.assign(stream, { fd, ref: socketOnly, unref: socketOnly, setTimeout: socketOnly });
}

/** @param {number} fd */
function makeStream(fd) {
  const run = living();
  if (fd > 0) {
    /** @type {import("node:stream").WritableOptions["write"]} */
    const write = (bytes, _, done) => done(void run.write(fd, bytes));
    return asStandard(new Writable({ write }), fd);
  }
  const deliver = () => run.over || stdin.push(run.input.length > 0 ? run.read() : null);
  const stdin = new Readable({ read: () => void setImmediate(deliver) });
  return asStandard(stdin, fd);
}

/** @param {any} [code] @returns {never} */
function exit(code) {
  const run = living();
  if (code !== undefined) process.exitCode = code;
  if (!run.exiting) {
    run.exiting = true;
    emit("exit", Number(process.exitCode ?? 0));
  }
  run.end(Number(process.exitCode ?? 0) & 255);
  throw STOP;
}

/** Calls a listener of the hook's, from a place where a throw would end this process. @param {() => void} call */
function shielded(call) {
  try {
    call();
  } catch {
    state.run?.abandon("throws in a listener of the process");
  }
}

/** @param {unknown} error */
function onUncaught(error) {
  if (!state.run) throw error;
  if (state.run.over) return;
  // Only Node itself can word the report of a crash.
  if (process.listenerCount("uncaughtException") === 0) state.run.abandon("ends with an uncaught exception");
  else shielded(() => Reflect.apply(emit, process, ["uncaughtException", error, "uncaughtException"]));
}

function ownClock() {
  const atStart = performance.now();
  const now = () => atStart + Number(process.hrtime.bigint() - (state.run?.started ?? 0n)) / 1e6;
  Object.defineProperty(performance, "now", { value: now, writable: true, configurable: true });
  process.uptime = () => now() / 1000;
}

/** @param {() => void} onIdle called when a case has ended and nothing of it is pending */
function takeOverProcess(onIdle) {
  ["stdin", "stdout", "stderr"].forEach((name, fd) => {
    const get = () => living().once(name, () => makeStream(fd));
    Object.defineProperty(process, name, { get, configurable: true });
  });
  const makeConsole = () => new Console(process.stdout, process.stderr);
  Object.defineProperty(globalThis, "console", {
    get: () => living().once("console", makeConsole),
    set(value) {
      living().made.set("console", value);
    },
  });
  for (const name of ["setTimeout", "setInterval", "setImmediate"]) {
    intercept(timers, name, (call, args) => {
      const run = state.run;
      // Node itself asks for one more turn after an exception.
      if (!run || run.over) return setImmediate(() => {});
      run.timers.push(call(...args));
      return run.timers.at(-1);
    });
    Reflect.set(globalThis, name, Reflect.get(timers, name));
  }
  ownClock();
  process.exit = exit;
  process.setUncaughtExceptionCaptureCallback(onUncaught);
  forbid(process, ["abort", "binding", "dlopen", "execve", "kill", "reallyExit", "setSourceMapsEnabled"]);
  forbid(process, ["setUncaughtExceptionCaptureCallback", "umask"]);
  forbid(globalThis, ["fetch", "FinalizationRegistry"]);
  forbid(AbortSignal, ["timeout"]);

  intercept(process, "emit", (call, [event, ...args]) => {
    const run = state.run;
    if (!run) return true;
    if (event === "warning" && !/^(VM Modules|stripTypeScriptTypes)/.test(args[0]?.message)) {
      // Node gives most warnings only once.
      run.abandon("makes Node print a warning");
      run.reusable = false;
    }
    if (event !== "beforeExit") return run.over || event === "warning" || call(event, ...args);
    if (run.over) return onIdle();
    if (process.listenerCount(event) > 0) run.abandon("listens for beforeExit");
    if (run.made.get("awaiting")) run.abandon("awaits something that never comes");
    const listened = process.listenerCount("exit") > 0;
    shielded(exit);
    // What a listener started must come to rest first.
    return listened ? setImmediate(() => {}) : onIdle();
  });
}

// Returns a function that puts the process back as it is now.
function rememberProcess() {
  const { env } = process;
  const variables = { ...env };
  const written = JSON.stringify(env);
  const argv = [...process.argv];
  const listeners = new Set(process.eventNames().flatMap((event) => process.rawListeners(event)));
  return (/** @type {ReturnType<typeof living>} */ run) => {
    for (const fd of run.files) closeSync(fd);
    for (const event of process.eventNames()) {
      for (const listener of process.rawListeners(event)) {
        if (!listeners.has(listener)) process.removeListener(event, /** @type {() => void} */ (listener));
      }
    }
    if (JSON.stringify(env) !== written) {
      for (const name of Object.keys(env)) delete env[name];
      Object.assign(env, variables);
    }
    process.argv.splice(0, Infinity, ...argv);
    process.exitCode = undefined;
  };
}

module.exports = { takeOverProcess, rememberProcess };
