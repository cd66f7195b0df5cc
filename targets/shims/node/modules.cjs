"use strict";
// Evaluates the hook's modules afresh for each case, from code that is compiled once.

const { existsSync } = require("node:fs");
const path = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const v8 = require("node:v8");
const { compileFunction, SourceTextModule, SyntheticModule } = require("node:vm");
const { builtin } = require("./builtins.cjs");
const { STOP, state, living, giveUp, intercept, forbid } = require("./run.cjs");
const { watch } = require("./snapshot.cjs");
const { COMMON_NAMES } = require("./sources.cjs");

/** @type {any} with the members that its types leave out */
const Module = require("node:module");

/** @typedef {import("node:vm").Module} EsModule */
/** @typedef {import("./sources.cjs").Source} Source */
/** @typedef {{type?: string}} Attributes */

/** Only Node itself can word the error, should `step` fail. @template T @param {() => T} step */
function mustLoad(step) {
  try {
    return step();
  } catch {
    return giveUp("has a module that does not load");
  }
}

/** @param {string} identifier @param {string[]} offered @param {() => any} load @returns {EsModule} */
function asEsModule(identifier, offered, load) {
  const names = [...new Set(["default", ...offered])];
  const evaluate = () => {
    const exports = load();
    for (const name of names)
      module.setExport(name, name === "default" || name === "module.exports" ? exports : exports?.[name]);
  };
  const module = new SyntheticModule(names, evaluate, { identifier });
  return module;
}

// A module can be evaluated only once, so each case gets a copy. Functions left for later would be compiled
// again in each.
/** @param {string} text */
function compileFully(text) {
  /** @type {any} */
  let module;
  v8.setFlagsFromString("--no-lazy");
  try {
    module = new SourceTextModule(text);
  } finally {
    v8.setFlagsFromString("--lazy");
  }
  return module.createCachedData();
}

/** What require() gives for an ES module. @param {any} module @returns {any} */
function evaluateAtOnce(module) {
  mustLoad(() => module.status === "unlinked" && module.instantiate());
  if (module.status === "evaluating" || module.hasAsyncGraph()) giveUp("requires an ES module that is not ready");
  module.evaluate().catch(() => {});
  if (module.status === "errored") throw module.error;
  const { namespace } = module;
  if ("module.exports" in namespace) return namespace["module.exports"];
  if (!("default" in namespace) || "__esModule" in namespace) return namespace;
  const marked = new SourceTextModule('export * from "m"; export { default } from "m"; export const __esModule = true;');
  marked.linkRequests([module]);
  return evaluateAtOnce(marked);
}

class Loader {
  /** @param {InstanceType<typeof import("./sources.cjs").Sources>} sources @param {{begin?: unknown}} plugin */
  constructor(sources, plugin) {
    this.sources = sources;
    // V8 counts no calls in code that comes from a cache.
    this.mayCache = !plugin.begin;
    this.entry = Module._findPath(process.argv[1], null, true);
    this.entryUrl = pathToFileURL(this.entry).href;
    const loader = this;
    const { load } = Module.prototype;
    /** @param {string} file */
    Module.prototype.load = function (file) {
      if (file === sources.inspected) return;
      if (state.outside || /\.(json|node)$/.test(file)) return load.call(this, file);
      this.filename = file;
      this.paths = Module._nodeModulePaths(path.dirname(file));
      loader.#require(this, file);
      this.loaded = true;
    };
    intercept(Module, "_load", (call, args) =>
      Module.isBuiltin(args[0]) ? builtin(args[0].replace(/^node:/, ""), () => call(...args)) : call(...args),
    );
    intercept(process, "getBuiltinModule", (_, [name]) =>
      Module.isBuiltin(name) ? Module._load(name) : undefined,
    );
    intercept(Module, "enableCompileCache", () => ({ status: Module.constants.compileCacheStatus.DISABLED }));
    forbid(Module, ["register", "registerHooks", "syncBuiltinESMExports"]);
    watch(Module.prototype);
    watch(Module._extensions);
    this.extensions = Object.values(Module._extensions);
  }

  runHook() {
    for (const file of Object.keys(Module._cache)) delete Module._cache[file];
    const { format } = mustLoad(() => this.sources.toImport(this.sources.resolve(this.entryUrl, this.entryUrl)));
    if (format !== "module") return Module._load(this.entry, null, true);
    const { made } = living();
    made.set("awaiting", true);
    this.#import(this.entryUrl, this.entryUrl).then(
      () => made.delete("awaiting"),
      (error) =>
        process.nextTick(() => {
          made.delete("awaiting");
          throw error;
        }),
    );
  }

  /** @param {any} common @param {string} filename */
  #require(common, filename) {
    if (Object.values(Module._extensions).some((reader, i) => reader !== this.extensions[i]))
      giveUp("changes require.extensions");
    const source = mustLoad(() => this.sources.toRequire(filename));
    if (source.format === "module") {
      const url = pathToFileURL(filename).href;
      common.exports = evaluateAtOnce(mustLoad(() => this.#find(url, url)));
      return;
    }
    const { body, helpers } = (source.compiled ??= mustLoad(() => ({
      helpers: Module.createRequire(filename),
      body: compileFunction(source.text, COMMON_NAMES, {
        filename,
        importModuleDynamically: (name, _, given) => this.#import(name, pathToFileURL(filename).href, given),
      }),
    })));
    const require = Object.assign((/** @type {string} */ id) => common.require(id), helpers, {
      main: Reflect.get(process, "mainModule"),
    });
    body.call(common.exports, common.exports, require, common, filename, path.dirname(filename));
  }

  /** @param {string} specifier @param {string} parent @param {Attributes} [attributes] */
  async #import(specifier, parent, attributes) {
    await living();
    /** @type {any} */
    const module = mustLoad(() => this.#find(specifier, parent, attributes));
    mustLoad(() => module.status === "unlinked" && module.instantiate());
    if (module.status === "evaluating") giveUp("imports a module that is still running");
    await module.evaluate();
    return module;
  }

  /** The case's own copy of a module, and of all that it imports.
   * @param {string} specifier @param {string} parent @param {Attributes} [attributes] @returns {EsModule} */
  #find(specifier, parent, attributes) {
    const place = this.sources.resolve(specifier, parent);
    const { url } = place;
    const json = url.endsWith(".json");
    if (attributes?.type !== (json ? "json" : undefined)) throw STOP;
    const run = living();
    return run.once(url, () => {
      if (url.startsWith("node:")) return asEsModule(url, Object.keys(Module._load(url)), () => Module._load(url));
      const filename = fileURLToPath(url);
      const load = () => Module._load(filename, null, false);
      if (json) return asEsModule(url, [], load);
      const source = this.sources.toImport(place);
      if (source.format === "commonjs") return asEsModule(url, this.sources.namesIn(url), load);
      if (source.format !== "module") throw STOP;
      const resolve = (/** @type {string} */ name) =>
        /^\.{0,2}\//.test(name) && !existsSync(new URL(name, url))
          ? new URL(name, url).href
          : mustLoad(() => this.sources.resolve(name, url).url);
      const module = new SourceTextModule(source.text, {
        identifier: url,
        cachedData: this.mayCache ? (source.compiled ??= compileFully(source.text)) : undefined,
        importModuleDynamically: (name, _, given) => this.#import(name, url, given),
        initializeImportMeta: (meta) =>
          Object.assign(meta, { dirname: path.dirname(filename), filename, main: url === this.entryUrl, resolve, url }),
      });
      // What it imports may import it in turn.
      run.made.set(url, module);
      module.linkRequests(module.moduleRequests.map((wanted) => this.#find(wanted.specifier, url, wanted.attributes)));
      return module;
    });
  }
}

module.exports = { Loader };
