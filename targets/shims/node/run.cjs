"use strict";
// The case that is running.

const { clearTimeout, clearImmediate } = require("node:timers");

// A process that exits runs no further line. Here, this is thrown instead, and nothing after it counts.
const STOP = new Error("the hook has ended");
// Node drops output that a socket does not take before process.exit().
const MOST_OUTPUT = 32768;

class Run {
  over = false;
  exiting = false;
  status = 0;
  // What the hook did that cannot be reproduced.
  obstacle = "";
  // Whether this process is fit for another case.
  reusable = true;
  written = 0;
  /** @type {Buffer[][]} stdout and stderr */
  output = [[], []];
  /** @type {(NodeJS.Timeout | NodeJS.Immediate)[]} */
  timers = [];
  /** @type {Set<number>} */
  files = new Set();
  /** @type {Map<string, unknown>} */
  made = new Map();
  started = process.hrtime.bigint();

  /** @param {Buffer} input */
  constructor(input) {
    this.input = input;
  }

  /** @param {number} status */
  end(status) {
    this.over = true;
    this.status = status;
    for (const timer of this.timers) {
      if ("refresh" in timer) clearTimeout(timer);
      else clearImmediate(timer);
    }
  }

  /** @param {string} obstacle */
  abandon(obstacle) {
    if (this.over) return;
    this.obstacle = obstacle;
    this.end(0);
  }

  /** @param {number} most */
  read(most = Infinity) {
    const bytes = Buffer.from(this.input.subarray(0, most));
    this.input = this.input.subarray(bytes.length);
    return bytes;
  }

  /** @param {number} fd @param {Uint8Array} bytes */
  write(fd, bytes) {
    this.written += bytes.length;
    if (this.written > MOST_OUTPUT) this.abandon("writes more than 32 KiB");
    if (!this.over) this.output[fd - 1].push(Buffer.from(bytes));
    return bytes.length;
  }

  /** Makes something at most once in this case. @template T @param {string} name @param {() => T} make */
  once(name, make) {
    if (!this.made.has(name)) this.made.set(name, make());
    return /** @type {T} */ (this.made.get(name));
  }
}

/** @type {{run: Run | null, outside: boolean}} `run` is null between cases */
const state = { run: null, outside: false };

/** Does work that is not the hook's, and may use all of Node. @template T @param {() => T} work */
function outside(work) {
  const before = state.outside;
  state.outside = true;
  try {
    return work();
  } finally {
    state.outside = before;
  }
}

// The case, for a call that a process which has exited could not make.
function living() {
  if (!state.run || state.run.over) throw STOP;
  return state.run;
}

/** @param {string} obstacle @returns {never} */
function giveUp(obstacle) {
  state.run?.abandon(obstacle);
  throw STOP;
}

/**
 * Puts `around` in the place of a function, if it exists. It gets the original and the arguments.
 * @param {any} owner @param {string} name @param {(call: (...args: any[]) => any, args: any[]) => any} around
 */
function intercept(owner, name, around) {
  const real = owner[name];
  if (typeof real !== "function") return;
  /** @type {typeof around} */
  const handle = (call, args) => (state.outside ? call(...args) : around(call, args));
  owner[name] = new Proxy(real, {
    apply: (_, self, args) => handle((...given) => Reflect.apply(real, self, given), args),
    construct: (_, args, type) => handle((...given) => Reflect.construct(real, given, type), args),
  });
}

/** @param {any} owner @param {string[]} names */
function forbid(owner, names) {
  for (const name of names) intercept(owner, name, () => giveUp(`calls ${name}()`));
}

module.exports = { STOP, Run, state, outside, living, giveUp, intercept, forbid };
