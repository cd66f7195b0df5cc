"use strict";
// Asks Node, and any loader such as tsx, where each module is and what its code is. Answers are kept.

const fs = require("node:fs");
const { fileURLToPath } = require("node:url");
const { compileFunction } = require("node:vm");
const { giveUp, outside } = require("./run.cjs");

/** @type {any} with the members that its types leave out */
const Module = require("node:module");
const { load: loadForReal, _compile: compileForReal } = Module.prototype;

/** @typedef {{format?: string | null, text: string, compiled?: any}} Source */

const EMPTY_MODULE = "data:text/javascript,";
const COMMON_NAMES = ["exports", "require", "module", "__filename", "__dirname"];

// Whether the file is as it was before any case ran, so that it need not be read again.
/** @param {string} file */
const isUnchanged = (file) => fs.statSync(file).ctimeMs < performance.timeOrigin;

/** @template T @param {Map<string, T>} known @param {string} key @param {boolean} keep @param {() => T} ask */
function recall(known, key, keep, ask) {
  if (!keep) return outside(ask);
  if (!known.has(key)) known.set(key, outside(ask));
  return /** @type {T} */ (known.get(key));
}

/** @param {string} file @param {string} text @param {string | null} [format] @returns {Source} */
function asJavaScript(file, text, format) {
  if (format?.endsWith("typescript")) {
    if (file.includes("/node_modules/")) giveUp("has TypeScript in node_modules");
    return asJavaScript(file, Module.stripTypeScriptTypes(text), format.replace(/-?typescript/, ""));
  }
  try {
    if (!format) compileFunction(text, COMMON_NAMES);
    return { text, format: format || "commonjs" };
  } catch {
    return { text, format: "module" };
  }
}

class Sources {
  #known = new Map();
  /** @type {any} */
  #next = {};
  // The module whose names are being read, and which must not run for that.
  inspected = "";

  // A module hook is handed Node's own steps, and can keep them.
  async borrowSteps() {
    /** @param {string} step @returns {(name: string, context: any, next: Function) => unknown} */
    const keep = (step) => (name, context, next) => {
      this.#next[step] = (/** @type {string} */ asked, /** @type {object} */ more) => next(asked, { ...context, ...more });
      return next(name, context);
    };
    const hooks = Module.registerHooks({ resolve: keep("resolve"), load: keep("load") });
    await import(EMPTY_MODULE);
    hooks.deregister();
  }

  /** @param {string} specifier @param {string} parentURL @returns {{url: string, format?: string}} */
  resolve(specifier, parentURL) {
    return recall(this.#known, `${parentURL} ${specifier}`, true, () => this.#next.resolve(specifier, { parentURL }));
  }

  /** @param {{url: string, format?: string}} place @returns {Source} */
  toImport({ url, format }) {
    const file = fileURLToPath(url);
    return recall(this.#known, url, isUnchanged(file), () => {
      const loaded = this.#next.load(url, { format });
      return asJavaScript(file, String(loaded.source ?? ""), loaded.format);
    });
  }

  /** @param {string} file @returns {Source} */
  toRequire(file) {
    return recall(this.#known, file, isUnchanged(file), () => {
      const reader = new Module(file);
      /** @param {string} text @param {string} _ @param {string} [format] */
      reader._compile = (text, _, format) => void (reader.exports = asJavaScript(file, text, format));
      loadForReal.call(reader, file);
      return reader.exports;
    });
  }

  /** Node offers only the names that it can read from a CommonJS module's text. @param {string} url @returns {string[]} */
  namesIn(url) {
    if (!isUnchanged(fileURLToPath(url))) giveUp("imports a CommonJS module that it has written");
    return recall(this.#known, `names ${url}`, true, () => {
      const [reader, cached] = [new Module(), new Set(Object.keys(Module._cache))];
      this.inspected = fileURLToPath(url);
      const text = `import * as all from ${JSON.stringify(url)}; export const names = Object.keys(all);`;
      compileForReal.call(reader, text, `${this.inspected}.names.mjs`, "module");
      this.inspected = "";
      for (const file of Object.keys(Module._cache)) if (!cached.has(file)) delete Module._cache[file];
      return reader.exports.names;
    });
  }
}

module.exports = { COMMON_NAMES, Sources };
