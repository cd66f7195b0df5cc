"use strict";
// Which of Node's own modules a warm hook may use, and the changes that keep them within one case.

const timers = require("node:timers");
const { state, living, giveUp, intercept, forbid } = require("./run.cjs");
const { watch, watchFamily } = require("./snapshot.cjs");

/** @param {any} options */
const encodingOf = (options) => (typeof options === "string" ? options : options?.encoding);

/** @param {(...args: any[]) => any} _ @param {any[]} args */
function writeWhole(_, [fd, data, options]) {
  living().write(fd, Buffer.from(data, encodingOf(options)));
}

/** What the fs functions do with stdin, stdout and stderr. @type {Record<string, Parameters<typeof intercept>[2]>} */
const onStreams = {
  readFileSync(call, [fd, options]) {
    if (fd !== 0) giveUp("reads its own output");
    const bytes = living().read();
    return encodingOf(options) ? bytes.toString(encodingOf(options)) : bytes;
  },
  readFile(call, args) {
    const callback = args.pop();
    if (typeof callback !== "function") giveUp("reads stdin through fs/promises");
    timers.setImmediate(callback, null, onStreams.readFileSync(call, args));
  },
  readSync(call, [fd, buffer, offset = 0, length = buffer.length - offset, position]) {
    if (fd !== 0 || typeof offset !== "number" || (position ?? -1) !== -1)
      giveUp("reads stdin at a position");
    return living().read(length).copy(buffer, offset);
  },
  writeSync(call, [fd, data, ...rest]) {
    if (typeof data === "string" && rest.length === 0) return living().write(fd, Buffer.from(data));
    if (!Buffer.isBuffer(data) || rest.length > 2) giveUp("writes output at a position");
    const [offset = 0, length = data.length - offset] = rest;
    return living().write(fd, data.subarray(offset, offset + length));
  },
  writeFileSync: writeWhole,
  appendFileSync: writeWhole,
  fstatSync: (call, args) => call(...args),
};

// The server's own streams are sockets. Where the agent gives pipes, a hook may also open them by name.
const reopenable = require("node:fs").existsSync(`${__dirname}/pipes`)
  ? ["/dev/stdin", "/dev/stdout", "/dev/stderr"]
  : [];

/** @param {any} fs */
function confineFiles(fs) {
  for (const name of Object.keys(fs)) {
    if (!/^[a-z]/.test(name) || !Object.getOwnPropertyDescriptor(fs, name)?.writable) continue;
    intercept(fs, name, (call, args) => {
      const run = state.run;
      if (!run) return call(...args);
      if (reopenable.includes(args[0])) args[0] = reopenable.indexOf(args[0]);
      const fd = args[1]?.fd ?? args[0];
      if (Number.isInteger(fd) && fd >= 0 && fd <= 3) {
        if (fd === 3 || !Object.hasOwn(onStreams, name)) giveUp(`calls fs.${name}() on descriptor ${fd}`);
        return onStreams[name](call, args);
      }
      if (name === "close" || name === "closeSync") run.files.delete(fd);
      else living();
      if (name === "open" && typeof args.at(-1) === "function") {
        const callback = args.pop();
        args.push((/** @type {unknown} */ error, /** @type {number} */ opened) => {
          if (!error) run.files.add(opened);
          callback(error, opened);
        });
      }
      const result = call(...args);
      if (name === "openSync") run.files.add(result);
      return result;
    });
  }
  forbid(fs, ["watch", "watchFile"]);
}

/** @param {any} children */
function confineChildren(children) {
  forbid(children, ["spawn", "exec", "execFile", "fork", "ChildProcess"]);
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    intercept(children, name, (call, [command, ...rest]) => {
      living();
      const words = rest.filter(Array.isArray);
      const options = rest.find((argument) => argument && !Array.isArray(argument)) ?? {};
      const streams = [options.stdio].flat();
      if (streams.some((stream) => ![undefined, null, "pipe", "ignore"].includes(stream)))
        giveUp("shares its streams with a child process");
      // In a session of its own, what the child leaves running is ended with the case.
      return call(command, ...words, { ...options, detached: true });
    });
  }
}

/** @param {any} vm */
function confineScripts(vm) {
  const run = vm.runInThisContext;
  forbid(vm.Script.prototype, ["runInContext", "runInNewContext"]);
  forbid(vm, ["Script", "createScript"]);
  intercept(vm, "runInThisContext", (_, [source, options]) => {
    if (/\b(let|const|class|var|function)\b/.test(source)) giveUp("declares globals in a script");
    if (!options?.timeout) return run(source, options);
    // A time limit costs a thread for each call.
    const start = Date.now();
    try {
      return run(source, { ...options, timeout: undefined });
    } finally {
      if (Date.now() - start >= options.timeout / 10) giveUp("comes near the time limit of a script");
    }
  });
}

/** @param {any} network */
function forbidConnections(network) {
  const functions = Object.keys(network).filter(
    (name) => Object.getOwnPropertyDescriptor(network, name)?.writable,
  );
  forbid(
    network,
    functions.filter((name) => !name.startsWith("isIP")),
  );
}

/** @type {Record<string, (exports: any) => void>} */
const changes = {
  fs: confineFiles,
  "fs/promises"(promises) {
    confineFiles(promises);
    // Node raises an error for a handle that was left open, in whichever case is running when it notices.
    forbid(promises, ["open", "opendir"]);
  },
  "timers/promises"(promises) {
    // Node's own timer for this would outlast process.exit().
    intercept(promises, "setTimeout", (call, [delay, value, options]) =>
      typeof delay === "number" && !options
        ? new Promise((resolve) => timers.setTimeout(resolve, delay, value))
        : call(delay, value, options),
    );
  },
  child_process: confineChildren,
  vm: confineScripts,
  net: forbidConnections,
  http: forbidConnections,
  https: forbidConnections,
};
const unchanged =
  `assert assert/strict buffer constants crypto events module os path path/posix path/win32 perf_hooks
  process querystring readline readline/promises stream stream/consumers stream/promises string_decoder timers
  tty url util util/types zlib`.split(/\s+/);
const prepared = new Set();

/** Readies a module of Node's for the hook. @param {string} name without "node:" @param {() => any} load */
function builtin(name, load) {
  if (!Object.hasOwn(changes, name) && !unchanged.includes(name)) giveUp(`loads node:${name}`);
  const exports = load();
  if (!prepared.has(name)) {
    prepared.add(name);
    changes[name]?.(exports);
    if (name === "module") watch(exports);
    else watchFamily(exports);
  }
  return exports;
}

module.exports = { builtin };
