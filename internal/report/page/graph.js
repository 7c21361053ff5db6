// The drawing in the middle of the page: models, or the columns on the paths through one column.

/**
 * @typedef {object} View
 * @property {string} caption
 * @property {Map<number, number[]>} models Each model to draw, with the columns to list in it.
 * @property {Link[]} links A link between models has the column HEADER at both ends.
 */

const HEADER = -2;

/** More than this cannot be read. The rest is a click or a search away. */
const MAX_MODELS = 120;
const MAX_PORTS = 400;

const HEADER_HEIGHT = 30;
const NOTE_HEIGHT = 14;
const PORT_HEIGHT = 20;
const PADDING = 10;
/** The width of a character of the monospaced labels. */
const CHARACTER = 7.3;
const MAX_LABEL = 40;

/**
 * @param {string} what
 * @param {number} shown
 * @param {number} total
 */
const captioned = (what, shown, total) =>
  shown < total ? `${what}: showing ${shown} of ${total.toLocaleString("en")} models. Open one to see what is around it.` : what;

/**
 * @param {string} what
 * @param {number[]} wanted Most wanted first.
 * @returns {View}
 */
function modelView(what, wanted) {
  const shown = new Set(wanted.slice(0, MAX_MODELS));
  const links = [...shown].flatMap((model) =>
    parentsOf(model)
      .filter((parent) => shown.has(parent))
      .map((parent) => ({ from: { model: parent, column: HEADER }, to: { model, column: HEADER }, step: "" })),
  );
  return { caption: captioned(what, shown.size, wanted.length), models: new Map([...shown].map((model) => [model, []])), links };
}

/** Shows the edits and what they reach, gravest first; on a page of lineage, the project from its sources. */
function overview() {
  const reached = models.flatMap((model, i) => (model.reached ? [i] : []));
  const roots = reached.filter((i) => (page.verdict ? models[i].class : parentsOf(i).length === 0));
  const nearest = reachable(roots, childrenOf).filter((i) => models[i].reached);
  /** @param {number} i */
  const rank = (i) => (models[i].class ? -1 : models[i].outcome);
  const wanted = [...new Set([...nearest, ...reached])].sort((a, b) => rank(a) - rank(b));
  return modelView(page.verdict ? "The edits and what they reach" : "All models", wanted);
}

/**
 * Takes from two lists in turn, so that a cap leaves both sides in view.
 * @template T
 * @param {T[]} a
 * @param {T[]} b
 */
const alternate = (a, b) => (a.length < b.length ? b : a).flatMap((_, i) => [...a.slice(i, i + 1), ...b.slice(i, i + 1)]);

/** @param {number} model */
function surroundings(model) {
  const wanted = new Set(alternate(reachable([model], parentsOf), reachable([model], childrenOf)));
  return modelView(`Upstream and downstream of ${models[model].name}`, [...wanted]);
}

/**
 * @param {Port} start
 * @param {Link[]} upstream
 * @param {Link[]} downstream
 * @returns {View}
 */
function columnView(start, upstream, downstream) {
  const shown = new Map([[start.model, [start.column]]]);
  const ports = new Set([portKey(start)]);
  const all = alternate(upstream, downstream);
  const links = all.filter((link) => {
    const fresh = [link.from, link.to].filter((port) => !ports.has(portKey(port)));
    if (fresh.length === 0) return true;
    const [port] = fresh;
    if (fresh.length > 1 || ports.size >= MAX_PORTS || (!shown.has(port.model) && shown.size >= MAX_MODELS)) return false;
    ports.add(portKey(port));
    append(shown, port.model, port.column);
    return true;
  });
  const what = `Paths through ${models[start.model].name}.${columnName(start)}`;
  const caption = links.length < all.length ? `${what}: showing ${links.length} of ${all.length.toLocaleString("en")} links, nearest first.` : what;
  return { caption, models: shown, links };
}

/** @param {string} text */
const shortened = (text) => (text.length > MAX_LABEL ? `${text.slice(0, MAX_LABEL / 2)}…${text.slice(1 - MAX_LABEL / 2)}` : text);

/** @param {Model} model */
const modelNote = (model) =>
  [model.class && "edited", page.looks[model.outcome].word, model.opaque && "not analysed"].filter(Boolean).join(" · ");

/** @param {Model} model */
const headerHeight = (model) => HEADER_HEIGHT + (modelNote(model) ? NOTE_HEIGHT : 0);

/**
 * @param {View} view
 * @param {Focus} focus
 */
function drawGraph(view, focus) {
  /** @type {Map<number, Box>} */
  const boxes = new Map();
  for (const [model, columns] of view.models) {
    const labels = [models[model].name, modelNote(models[model]), ...columns.map((column) => columnName({ model, column }))];
    const width = Math.max(...labels.map((label) => shortened(label).length)) * CHARACTER + 2 * PADDING;
    boxes.set(model, newBox(width, headerHeight(models[model]) + (columns.length && columns.length * PORT_HEIGHT + 4)));
  }
  /** @param {Port} port */
  const boxOf = (port) => /** @type {Box} */ (boxes.get(port.model));
  /** @param {Port} port */
  const heightOf = (port) => {
    const row = view.models.get(port.model)?.indexOf(port.column) ?? -1;
    return row < 0 ? middle(boxOf(port)) : boxOf(port).y + headerHeight(models[port.model]) + (row + 0.5) * PORT_HEIGHT;
  };
  const links = view.links.filter((link) => link.from.model !== link.to.model);
  const routes = links.map((link) => ({ from: boxOf(link.from), to: boxOf(link.to), lanes: [] }));
  const { width, height } = layOut([...boxes.values()], routes);

  const svg = shape("svg", { viewBox: `0 0 ${width} ${height}` });
  links.forEach((link, i) => {
    const near = focus.column === undefined ? link.from.model === focus.model || link.to.model === focus.model : true;
    const path = routePath(routes[i], heightOf(link.from), heightOf(link.to));
    const title = link.step ? shape("title", {}, `Decides rows: ${link.step}`) : undefined;
    svg.append(shape("path", { d: path, class: `link${link.step ? " rows" : ""}${near ? " near" : ""}` }, title));
  });
  for (const [model, box] of boxes) svg.append(drawModel(model, view.models.get(model) ?? [], box, focus));
  return { svg, width, height };
}

/**
 * @param {Route} route
 * @param {number} startY
 * @param {number} endY
 */
function routePath(route, startY, endY) {
  let [x, y] = [route.from.x + route.from.width, startY];
  let path = `M${x},${y}`;
  for (const stop of [...route.lanes, { x: route.to.x, y: endY, width: 0 }]) {
    const halfway = (x + stop.x) / 2;
    [path, x, y] = [`${path}C${halfway},${y} ${halfway},${stop.y} ${stop.x},${stop.y}h${stop.width}`, stop.x + stop.width, stop.y];
  }
  return path;
}

/**
 * @param {number} index
 * @param {number[]} columns
 * @param {Box} box
 * @param {Focus} focus
 */
function drawModel(index, columns, box, focus) {
  const model = models[index];
  const classes = ["model", model.class && "edited", index === focus.model && "open"].filter(Boolean).join(" ");
  const header = shape(
    "a",
    { href: address({ model: index }) },
    shape("title", {}, model.name),
    shape("rect", { width: box.width, height: box.height, rx: 6 }),
    shape("text", { x: PADDING, y: 19, class: "name" }, shortened(model.name)),
    shape("text", { x: PADDING, y: 19 + NOTE_HEIGHT + 1, class: "note" }, modelNote(model)),
  );
  const ports = columns.map((column, row) => {
    const port = { model: index, column };
    const y = headerHeight(model) + row * PORT_HEIGHT;
    return shape(
      "a",
      { href: address(port), class: index === focus.model && column === focus.column ? "port open" : "port" },
      shape("rect", { x: 4, y, width: box.width - 8, height: PORT_HEIGHT - 1, rx: 3 }),
      shape("text", { x: PADDING, y: y + 14 }, shortened(columnName(port))),
    );
  });
  return coloured(shape("g", { class: classes, transform: `translate(${box.x},${box.y})` }, header, ...ports), page.looks[model.outcome]);
}
