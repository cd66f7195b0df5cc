"use strict";
// Evaluates the hook's modules afresh for each case, from code that is compiled once.

const fs = require("node:fs");
const path = require("node:path");
const url = require("node:url");
const v8 = require("node:v8");
const { compileFunction, SourceTextModule, SyntheticModule } = require("node:vm");
const { builtin } = require("./builtins.cjs");
const { STOP, living, giveUp, intercept, forbid } = require("./run.cjs");
const { watch } = require("./snapshot.cjs");

/** @type {any} with the members that its types leave out */
const Module = require("node:module");

/** @typedef {import("node:vm").Module} EsModule */
/** @typedef {{type?: string}} Attributes */

/** @template T @param {(key: string) => T} compute @returns {(key: string) => T} */
function remembered(compute) {
  const known = new Map();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key);
}

/** @type {(folder: string) => string | undefined} */
const packageType = remembered((folder) => {
  const manifest = path.join(folder, "package.json");
  if (fs.existsSync(manifest)) return JSON.parse(fs.readFileSync(manifest, "utf8")).type;
  return folder === "/" || folder.endsWith("/node_modules") ? undefined : packageType(path.dirname(folder));
});

const COMMON_NAMES = ["exports", "require", "module", "__filename", "__dirname"];

// Where nothing names its type, Node takes a file that is not CommonJS for an ES module.
/** @param {string} file */
function hasModuleSyntax(file) {
  try {
    compileFunction(fs.readFileSync(file, "utf8"), COMMON_NAMES);
    return false;
  } catch {
    return true;
  }
}
const hadModuleSyntax = remembered(hasModuleSyntax);

/** @param {string} file */
function isEsModule(file) {
  const ending = path.extname(file);
  if (![".js", ".cjs", ".mjs", ""].includes(ending)) giveUp(`runs a ${ending} file`);
  if (ending === ".mjs" || ending === ".cjs") return ending === ".mjs";
  const type = packageType(path.dirname(file));
  if (type !== undefined) return type === "module";
  return isUnchanged(file) ? hadModuleSyntax(file) : hasModuleSyntax(file);
}

// Node offers only the names that it can read from a CommonJS module's text. The module must be loaded, so
// that asking does not run it again.
const namesFoundIn = remembered((identifier) => import(identifier).then(Object.keys));

// Whether the file is as it was before any case ran, so that it need not be read again.
/** @param {string} file */
const isUnchanged = (file) => fs.statSync(file).ctimeMs < performance.timeOrigin;

/** @param {string} identifier @param {any} exports @param {string[]} offered @returns {EsModule} */
function asEsModule(identifier, exports, offered = Object.keys(exports)) {
  const names = [...new Set(["default", ...offered])];
  const module = new SyntheticModule(
    names,
    () => {
      for (const name of names)
        module.setExport(name, name === "default" || name === "module.exports" ? exports : exports?.[name]);
    },
    { identifier },
  );
  return module;
}

class Loader {
  /** @type {Map<string, {source: string, compiled: any}>} */
  #compiled = new Map();
  #resolver = remembered((parent) => remembered((specifier) => this.meta.resolve(specifier, parent)));

  /** @param {any} meta @param {{begin?: unknown}} plugin */
  constructor(meta, plugin) {
    this.meta = meta;
    // V8 counts no calls in code that comes from a cache.
    this.mayCache = !plugin.begin;
    this.entry = Module._findPath(process.argv[1], null, true);
    this.entryUrl = url.pathToFileURL(this.entry).href;
    const loader = this;
    /** @this {any} @param {string} source @param {string} file @param {string} [format] */
    Module.prototype._compile = function (source, file, format = "commonjs") {
      if (format !== "commonjs") giveUp("requires an ES module or TypeScript");
      return loader.#runCommon(this, source, file);
    };
    intercept(Module._extensions, ".js", (call, [module, file]) => {
      const source = this.#compiled.get(file)?.source;
      return source !== undefined && isUnchanged(file)
        ? this.#runCommon(module, source, file)
        : call(module, file);
    });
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
  }

  runHook() {
    for (const file of Object.keys(Module._cache)) delete Module._cache[file];
    if (!isEsModule(this.entry)) return Module._load(this.entry, null, true);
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

  /** @template T @param {string} key @param {string} source @param {() => T} compile @returns {T} */
  #compileOnce(key, source, compile) {
    try {
      if (this.#compiled.get(key)?.source !== source)
        this.#compiled.set(key, { source, compiled: compile() });
    } catch {
      giveUp(`has a file that does not compile as its name says, ${path.basename(key)}`);
    }
    return this.#compiled.get(key)?.compiled;
  }

  /** @param {any} module @param {string} source @param {string} filename */
  #runCommon(module, source, filename) {
    const { body, helpers } = this.#compileOnce(filename, source, () => ({
      helpers: Module.createRequire(filename),
      body: compileFunction(source, COMMON_NAMES, {
        filename,
        importModuleDynamically: (specifier, _, attributes) =>
          this.#import(specifier, url.pathToFileURL(filename).href, attributes),
      }),
    }));
    const require = Object.assign((/** @type {string} */ id) => module.require(id), helpers, {
      main: Reflect.get(process, "mainModule"),
    });
    return body.call(module.exports, module.exports, require, module, filename, path.dirname(filename));
  }

  /** @param {string} specifier @param {string} parent @param {Attributes} [attributes] */
  async #import(specifier, parent, attributes) {
    const run = living();
    // Two graphs that share a module cannot be linked at once.
    const linking = Promise.resolve(run.made.get("linking")).then(async () => {
      try {
        const module = await this.#find(specifier, parent, attributes);
        if (module.status === "unlinked")
          await module.link((name, from, extra) => this.#find(name, from.identifier, extra.attributes));
        if (module.status === "evaluating") throw STOP;
        return module;
      } catch {
        return giveUp("has an import that fails");
      }
    });
    run.made.set("linking", linking);
    const module = await linking;
    await module.evaluate();
    return module;
  }

  /**
   * @param {string} specifier @param {string} parent @param {Attributes} [attributes]
   * @returns {EsModule | Promise<EsModule>}
   */
  #find(specifier, parent, attributes) {
    const identifier = this.#resolver(parent)(specifier);
    const json = identifier.endsWith(".json");
    if (attributes?.type !== (json ? "json" : undefined)) throw STOP;
    return living().once(identifier, () => {
      if (identifier.startsWith("node:")) return asEsModule(identifier, Module._load(identifier));
      const filename = url.fileURLToPath(identifier);
      if (json) return asEsModule(identifier, Module._load(filename, null, false), []);
      if (!isEsModule(filename)) {
        if (!isUnchanged(filename)) giveUp("imports a CommonJS module that it has written");
        const exports = Module._load(filename, null, false);
        return namesFoundIn(identifier).then((names) => asEsModule(identifier, exports, names));
      }
      const known = isUnchanged(filename) ? this.#compiled.get(identifier)?.source : undefined;
      const source = known ?? fs.readFileSync(filename, "utf8");
      const { text, cachedData } = this.#compileOnce(identifier, source, () =>
        this.#compileFully(source),
      );
      return new SourceTextModule(text, {
        identifier,
        cachedData,
        importModuleDynamically: (name, _, given) => this.#import(name, identifier, given),
        initializeImportMeta: (meta) => {
          const [main, resolve] = [identifier === this.entryUrl, this.#resolver(identifier)];
          Object.assign(meta, { dirname: path.dirname(filename), filename, main, resolve, url: identifier });
        },
      });
    });
  }

  // A module can be evaluated only once, so each case gets a copy. Functions left for later would be compiled
  // again in each.
  /** @param {string} text */
  #compileFully(text) {
    if (!this.mayCache) return { text };
    /** @type {any} */
    let module;
    v8.setFlagsFromString("--no-lazy");
    try {
      module = new SourceTextModule(text);
    } finally {
      v8.setFlagsFromString("--lazy");
    }
    return { text, cachedData: module.createCachedData() };
  }
}

module.exports = { Loader };
