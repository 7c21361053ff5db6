// The scripts of this folder are joined into one module, in the order that page.go gives.
// This one holds the data that page.go writes, and the walks over it.

/**
 * @typedef {{word: string, fill: string, stroke: string}} Look
 * @typedef {{name?: string, tag?: string, place?: string, lines?: string[], remarks?: string[], excerpt?: string}} Item
 * @typedef {{title: string, items: Item[]}} List
 * @typedef {{title: string, header: string[], rows: string[][]}} Table
 * @typedef {{name: string, from?: number[], note?: string}} Column
 *
 * @typedef {object} Model
 * @property {string} name
 * @property {string} [file]
 * @property {number} outcome An index into Page.looks.
 * @property {boolean} [reached]
 * @property {string} [class]
 * @property {boolean} [opaque]
 * @property {number[]} [parents]
 * @property {Column[]} [columns]
 * @property {number[]} [rowsFrom]
 * @property {string[]} [steps]
 * @property {List[]} [lists]
 * @property {Table[]} [tables]
 * @property {{title: string, lines: string[]}} [sql]
 *
 * @typedef {object} Page
 * @property {string} title
 * @property {string} subtitle
 * @property {{tone: string, sentence: string, command: string}} [verdict]
 * @property {Look[]} looks
 * @property {Model[]} nodes
 * @property {List[]} [lists]
 * @property {number[]} [start]
 *
 * @typedef {{model: number, column: number}} Port A column of a model, or with the column ROWS, its rows.
 * @typedef {{from: Port, to: Port, step: string}} Link
 * @typedef {{model?: number, column?: number}} Focus What is open. With nothing set, it is the overview.
 */

const ROWS = -1;

/** @type {Page} */
const page = JSON.parse(document.getElementById("data")?.textContent ?? "");
const models = page.nodes;
const modelByName = new Map(models.map((model, i) => [model.name, i]));

/** @param {number} model */
const parentsOf = (model) => models[model].parents ?? [];

/** @type {number[][]} */
const children = models.map(() => []);
models.forEach((_, i) => parentsOf(i).forEach((parent) => children[parent].push(i)));

/** @param {number} model */
const childrenOf = (model) => children[model];

/** @param {Port} port */
const portKey = (port) => `${port.model}.${port.column}`;

/** @param {Port} port */
const columnName = (port) => models[port.model].columns?.[port.column]?.name ?? "(rows)";

/** @param {Port} port */
const portName = (port) => (port.column === ROWS ? `rows of ${models[port.model].name}` : `${models[port.model].name}.${columnName(port)}`);

/**
 * Lists a model's columns, first those that the change touches, and then its rows.
 * @param {number} model
 */
function columnOrder(model) {
  const columns = models[model].columns ?? [];
  const order = columns.map((_, i) => i).sort((a, b) => Number(!columns[a].note) - Number(!columns[b].note));
  return models[model].rowsFrom ? [...order, ROWS] : order;
}

/**
 * Lists the links that end in a port.
 * @param {Port} to
 * @returns {Link[]}
 */
function linksInto(to) {
  const model = models[to.model];
  const pairs = (to.column === ROWS ? model.rowsFrom : model.columns?.[to.column].from) ?? [];
  const links = [];
  for (let i = 0; i < pairs.length; i += 2) {
    const step = to.column === ROWS ? model.steps?.[i / 2] || "rows" : "";
    links.push({ from: { model: pairs[i], column: pairs[i + 1] }, to, step });
  }
  return links;
}

/** @type {Map<number, Map<number, Link[]>>} */
const outgoing = new Map();

/**
 * Lists the links that start in a port. A model's links are turned round when it is first asked about, since a large
 * project has a million of them.
 * @param {Port} from
 * @returns {Link[]}
 */
function linksOutOf(from) {
  if (from.column === ROWS) return childrenOf(from.model).map((child) => ({ from, to: { model: child, column: ROWS }, step: "its input" }));
  const byColumn = outgoing.get(from.model) ?? linksByColumn(from.model);
  outgoing.set(from.model, byColumn);
  const intoOpaque = childrenOf(from.model)
    .filter((child) => models[child].opaque)
    .map((child) => ({ from, to: { model: child, column: ROWS }, step: "not analysed" }));
  return [...(byColumn.get(from.column) ?? []), ...intoOpaque];
}

/** @param {number} parent */
function linksByColumn(parent) {
  /** @type {Map<number, Link[]>} */
  const byColumn = new Map();
  for (const child of childrenOf(parent).filter((model) => !models[model].opaque)) {
    for (let column = ROWS; column < (models[child].columns?.length ?? 0); column++) {
      for (const link of linksInto({ model: child, column })) {
        if (link.from.model === parent) append(byColumn, link.from.column, link);
      }
    }
  }
  return byColumn;
}

/**
 * @template K, V
 * @param {Map<K, V[]>} lists
 * @param {K} key
 * @param {V} value
 */
function append(lists, key, value) {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/**
 * Follows a port to its ends, nearest links first.
 * @param {Port} start
 * @param {"from" | "to"} end Which end of each link to go on from: "from" leads upstream.
 * @returns {Link[]}
 */
function follow(start, end) {
  const links = [];
  const ports = new Map([[portKey(start), start]]);
  for (const port of ports.values()) {
    for (const link of end === "from" ? linksInto(port) : linksOutOf(port)) {
      links.push(link);
      ports.set(portKey(link[end]), link[end]);
    }
  }
  return links;
}

/**
 * Lists the given models and all that they lead to, nearest first.
 * @param {number[]} starts
 * @param {(model: number) => number[]} next
 */
function reachable(starts, next) {
  const found = new Set(starts);
  for (const model of found) next(model).forEach((other) => found.add(other));
  return [...found];
}
