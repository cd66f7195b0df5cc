// Reports each pattern that a Node hook applies. See harness/discovery/watch.hpp for the format.
"use strict";

const { writeSync } = require("node:fs");
const { getCallSites } = require("node:util");

const usualExec = RegExp.prototype.exec;
/** @type {Set<string>} */
const reported = new Set();

/**
 * @param {string} event
 * @param {string} pattern
 * @param {string} subject
 */
function report(event, pattern, subject) {
  if (reported.has(pattern + subject)) return;
  reported.add(pattern + subject);
  const caller = getCallSites(6).find(({ scriptName }) => scriptName && scriptName !== __filename);
  const fields = [event, caller?.scriptName, caller?.lineNumber, pattern, subject.slice(0, 200)];
  writeSync(2, `\x1e${fields.join("\x1f")}\x1f`);
}

// test(), match() and search() all go through exec() once it is replaced.
RegExp.prototype.exec = function exec(subject) {
  report("applied", this.source, String(subject));
  return usualExec.call(this, subject);
};

globalThis.RegExp = new Proxy(RegExp, {
  construct(target, given) {
    try {
      return Reflect.construct(target, given);
    } catch (error) {
      report("rejected", String(given[0]), "");
      throw error;
    }
  },
});
