// What the drawing shows: models, or the columns on the paths through one column.

/**
 * @typedef {object} View
 * @property {string} caption
 * @property {boolean} partial Whether something was left out.
 * @property {Map<number, number[]>} models Each model to draw, with the columns to list in it.
 * @property {Link[]} links A link between models has the column HEADER at both ends.
 */

const HEADER = -2;

// A view starts with what can be read at a glance. Its `room` multiplies these, and grows when the reader asks for more.
const MANY_MODELS = 60;
const FEW_MODELS = 15;
/** A model's further children come last, so that an overview shows depth and not one tall column. */
const FEW_CHILDREN = 4;
const MANY_PORTS = 150;
/** How many columns the box of an open model lists. The panel has them all. */
const MAX_OPEN_COLUMNS = 12;

/**
 * @param {string} what
 * @param {Set<number>} shown
 * @param {number} total
 * @returns {View}
 */
function modelView(what, shown, total) {
  const links = [...shown].flatMap((model) =>
    parentsOf(model)
      .filter((parent) => shown.has(parent))
      .map((parent) => ({ from: { model: parent, column: HEADER }, to: { model, column: HEADER }, step: "" })),
  );
  const partial = shown.size < total;
  const caption = partial ? `${what}: ${counted(shown.size)} of ${counted(total)} shown` : what;
  return { caption, partial, models: new Map([...shown].map((model) => [model, []])), links };
}

/**
 * Shows the edits and what they reach, or on a page of lineage, the project. Where not all fit, it takes the gravest or
 * the most connected, each with the path that ties it to an edit or a source, and few that were pruned.
 * @param {number} room
 */
function overview(room) {
  const reached = models.flatMap((model, i) => (model.reached ? [i] : []));
  const isRoot = (/** @type {number} */ i) => (page.verdict ? models[i].class : parentsOf(i).length === 0);
  const rank = (/** @type {number} */ i) => (page.verdict ? models[i].outcome : -parentsOf(i).length * childrenOf(i).length);
  /** @type {Map<number, number | undefined>} Each model, nearest first, with its parent on the way to a root. */
  const toward = new Map(reached.filter(isRoot).map((i) => [i, undefined]));
  /** @type {Set<number>} */
  const crowded = new Set();
  for (const model of toward.keys()) {
    childrenOf(model)
      .filter((child) => models[child].reached && !toward.has(child))
      .forEach((child, i) => {
        toward.set(child, model);
        if (i >= FEW_CHILDREN * room || crowded.has(model)) crowded.add(child);
      });
  }
  /** @type {(a: number, b: number) => number} */
  const byNeed = (a, b) => rank(a) - rank(b) || Number(crowded.has(a)) - Number(crowded.has(b));
  /** @type {Set<number>} */
  const shown = new Set();
  for (const wanted of [...new Set([...toward.keys(), ...reached])].sort(byNeed)) {
    const path = [];
    for (let model = /** @type {number | undefined} */ (wanted); model !== undefined && !shown.has(model); model = toward.get(model)) path.unshift(model);
    const limit = page.looks[models[wanted].outcome].word === "pruned" && !models[wanted].class ? FEW_MODELS : MANY_MODELS;
    if (shown.size + path.length <= limit * room) path.forEach((model) => shown.add(model));
  }
  return modelView(page.verdict ? "The edits and what they reach" : "The project", shown, reached.length);
}

/**
 * Takes from two lists in turn, so that a cap leaves both sides in view.
 * @template T
 * @param {T[]} a
 * @param {T[]} b
 */
const alternate = (a, b) => (a.length < b.length ? b : a).flatMap((_, i) => [...a.slice(i, i + 1), ...b.slice(i, i + 1)]);

/**
 * Shows a model with its parents and children, and beyond them what fits.
 * @param {number} model
 * @param {number} room
 */
function surroundings(model, room) {
  const next = [model, ...alternate(parentsOf(model), childrenOf(model))];
  const wanted = new Set([...next, ...alternate(reachable([model], parentsOf), reachable([model], childrenOf))]);
  const limit = Math.min(Math.max(next.length, FEW_MODELS), MANY_MODELS) * room;
  const view = modelView(`Around ${models[model].name}`, new Set([...wanted].slice(0, limit)), wanted.size);
  view.models.set(model, columnOrder(model).slice(0, MAX_OPEN_COLUMNS));
  return view;
}

/**
 * @param {Port} start
 * @param {Link[]} upstream
 * @param {Link[]} downstream
 * @param {number} room
 * @returns {View}
 */
function columnView(start, upstream, downstream, room) {
  const shown = new Map([[start.model, [start.column]]]);
  const ports = new Set([portKey(start)]);
  const all = alternate(upstream, downstream);
  const links = all.filter((link) => {
    const fresh = [link.from, link.to].filter((port) => !ports.has(portKey(port)));
    if (fresh.length === 0) return true;
    const [port] = fresh;
    if (fresh.length > 1 || ports.size >= MANY_PORTS * room || (!shown.has(port.model) && shown.size >= MANY_MODELS * room)) return false;
    ports.add(portKey(port));
    append(shown, port.model, port.column);
    return true;
  });
  const what = `Paths through ${portName(start)}`;
  const partial = links.length < all.length;
  const caption = partial ? `${what}: the nearest ${counted(links.length)} of ${counted(all.length)} links` : what;
  return { caption, partial, models: shown, links };
}
