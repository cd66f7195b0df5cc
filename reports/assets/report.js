"use strict";

/**
 * @typedef {{title: string, extent: string, kind: string, fails: boolean} & Record<string, string>} Finding
 * @typedef {{line: number, text: string, state?: "untested" | "holding" | "leaking", stopped?: string[], missed?: string[]}} Row
 * @typedef {{answer: number, finding: number, fails: boolean}} Cell
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/** @type {{title: string, guard: string, summary: string, notes: string[], findings: Finding[],
 *          fixes: Record<string, string>[], sources: {path: string, rows: Row[]}[],
 *          seeds: string[], transforms: string[], answers: string[], cells: number[]}} */
const data = JSON.parse(byId("data").textContent ?? "");

/**
 * @param {Element} parent
 * @param {string} tag
 */
function add(parent, tag, text = "", className = "") {
  const element = document.createElement(tag);
  element.textContent = text;
  element.className = className;
  return parent.appendChild(element);
}

/**
 * @param {Element} parent
 * @param {Record<string, string>} fields
 * @param {string[]} labels
 */
function addFields(parent, fields, labels) {
  const list = add(parent, "dl");
  for (const label of labels.filter((name) => fields[name])) {
    add(list, "dt", label);
    add(add(list, "dd"), ["case", "payload", "reply", "replay"].includes(label) ? "pre" : "span", fields[label]);
  }
}

/**
 * @param {Record<string, string>} fix
 * @param {number} index
 */
function addFix(fix, index) {
  const box = /** @type {HTMLDetailsElement} */ (add(add(byId("fixes"), "li"), "details"));
  const head = add(box, "summary");
  add(head, "strong", fix.title, "bad");
  add(head, "code", fix.case);
  addFields(box, fix, ["in", "result", "fix", "clears", "replay"]);
  box.open = index === 0;
}

/** @param {{path: string, rows: Row[]}} source */
function addSource({ path, rows }) {
  const signs = { untested: ["?", "known"], holding: ["✓", "good"], leaking: ["✗", "bad"] };
  add(byId("sources"), "h3", path);
  const table = add(add(byId("sources"), "div", "", "scroll"), "table", "", "source");
  rows.forEach(({ line, text, state, stopped, missed }, at) => {
    const [sign, colour] = state ? signs[state] : ["", ""];
    const row = add(table, "tr", "", at > 0 && rows[at - 1].line !== line - 1 ? "gap" : "");
    add(row, "td", String(line));
    add(row, "td", sign, colour).title = state ?? "";
    add(row, "td", text, colour);
    const examples = add(row, "td");
    for (const example of stopped ?? []) add(examples, "div", `stops  ${example}`, "good");
    for (const example of missed ?? []) add(examples, "div", `misses ${example}`, "bad");
  });
}

/** @param {Finding} finding */
function addFinding(finding) {
  const box = /** @type {HTMLDetailsElement} */ (add(byId("findings"), "details"));
  const head = add(box, "summary");
  add(head, "strong", finding.title, finding.fails ? "bad" : "known");
  add(head, "span", finding.extent);
  add(head, "code", finding.case ?? finding.place);
  addFields(box, finding, ["result", "place", "new", "fix", "payload", "reply", "replay"]);
  return box;
}

/** The cells of each transform by seed. Where cases share a cell, a failing one wins. */
function readGrid() {
  /** @type {Map<number, Cell>[]} */
  const rows = data.transforms.map(() => new Map());
  for (let at = 0; at < data.cells.length; at += 5) {
    const [transform, seed, answer, finding, excepted] = data.cells.slice(at, at + 5);
    const fails = !excepted && Boolean(data.findings[finding - 1]?.fails);
    const earlier = rows[transform].get(seed);
    if (!earlier?.finding || (fails && !earlier.fails)) rows[transform].set(seed, { answer, finding, fails });
  }
  return rows;
}

const boxes = data.findings.map(addFinding);
const grid = readGrid();

/** @param {Finding} finding */
function isWanted(finding) {
  return (finding.fails || byId("accepted").checked) && [finding.kind, ""].includes(byId("kind").value);
}

/** @param {string} text */
function matches(text) {
  return text.toLowerCase().includes(byId("search").value.trim().toLowerCase());
}

/**
 * @param {Element} row
 * @param {Cell | undefined} cell
 * @param {string} name
 */
function addCell(row, cell, name) {
  if (!cell) return add(row, "td");
  const finding = data.findings[cell.finding - 1];
  const element = finding ? add(row, "td", "", cell.fails ? "bad" : "known") : add(row, "td", "✓", "good");
  element.title = `${name}: ${data.answers[cell.answer]}`;
  if (!finding) return element;
  add(element, "button", cell.fails ? "✗" : "○").onclick = () => {
    const box = boxes[cell.finding - 1];
    box.hidden = false;
    box.open = true;
    box.scrollIntoView({ block: "center" });
  };
  return element;
}

function drawGrid() {
  const table = byId("grid");
  table.replaceChildren();
  const bySeed = data.seeds.some(matches);
  const seeds = [...data.seeds.keys()].filter((seed) => !bySeed || matches(data.seeds[seed]));
  const head = add(add(table, "thead"), "tr");
  add(head, "td");
  for (const seed of seeds) add(add(head, "th"), "span", data.seeds[seed]);
  const body = add(table, "tbody");
  data.transforms.forEach((transform, index) => {
    const findings = seeds.map((seed) => data.findings[(grid[index].get(seed)?.finding ?? 0) - 1]).filter(Boolean);
    if (!(bySeed || matches(transform)) || !(byId("clean").checked || findings.some(isWanted))) return;
    const row = add(body, "tr");
    add(row, "th", transform);
    for (const seed of seeds) addCell(row, grid[index].get(seed), `${data.seeds[seed]} + ${transform}`);
  });
}

function applyFilters() {
  data.findings.forEach((finding, index) => {
    boxes[index].hidden = !isWanted(finding) || !matches(Object.values(finding).join("\n"));
  });
  drawGrid();
}

document.title = byId("title").textContent = data.title;
byId("guard").textContent = data.guard;
byId("summary").textContent = data.summary;
byId("summary").className = data.findings.some((finding) => finding.fails) ? "bad" : "good";
for (const note of data.notes) add(byId("notes"), "li", note);
for (const kind of new Set(data.findings.map((finding) => finding.kind))) add(byId("kind"), "option", kind);
if (boxes.length === 0) add(byId("findings"), "p", "None.");
data.fixes.forEach(addFix);
data.sources.forEach(addSource);
byId("changes").hidden = data.fixes.length === 0;
byId("rules").hidden = data.sources.length === 0;
byId("clean").checked = boxes.length === 0;
byId("coverage").hidden = data.cells.length === 0;
byId("filters").oninput = applyFilters;
byId("filters").onsubmit = (event) => event.preventDefault();
applyFilters();
