// Records which blocks of a Node hook run. See targets/coverage/probe.hpp for the format.
"use strict";

const { Buffer } = require("node:buffer");
const { appendFileSync } = require("node:fs");
const { Session } = require("node:inspector");
const process = require("node:process");
const { fileURLToPath } = require("node:url");

const session = new Session();
session.connect();
session.post("Profiler.enable");
session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });

/** Taking the coverage has reset it already. */
function begin() {}

/** @returns {Buffer} */
function end() {
  let text = "";
  // A session in the same thread answers at once.
  session.post("Profiler.takePreciseCoverage", (error, coverage) => {
    for (const { url, functions } of error ? [] : coverage.result) {
      const file = url.startsWith("file:") ? fileURLToPath(url) : url;
      if (!file.startsWith("/") || file.includes("/.guardfuzz")) continue;
      const blocks = functions
        .flatMap(({ ranges }) => (ranges[0]?.count ? ranges : []))
        .map(({ startOffset, endOffset, count }) => `${startOffset}${count ? "+" : "-"}${endOffset}`);
      text += `@${file}\t\t${blocks.join(" ")}\n`;
    }
  });
  return Buffer.from(text);
}

/** For a cold run, in which nothing else calls end(). */
function traceProcess() {
  const trace = process.env.GUARDFUZZ_TRACE ?? "/dev/null";
  process.on("exit", () => appendFileSync(trace, end()));
}

module.exports = { begin, end, traceProcess };
