// The drawing in the middle of the page.

const LINE_HEIGHT = 15;
const PORT_HEIGHT = 21;
const PADDING = 10;
const ARROW = 6;
/** The width of a character of the monospaced labels. */
const CHARACTER = 7.3;
const MAX_LABEL = 32;
/** A longer name is wrapped, since narrow boxes let more layers fit the page. */
const NAME_WIDTH = 22;

/** @param {string} text */
const shortened = (text) => (text.length > MAX_LABEL ? `${text.slice(0, MAX_LABEL / 2)}…${text.slice(1 - MAX_LABEL / 2)}` : text);

/** @param {Model} model */
const modelNote = (model) =>
  [model.class && "edited", page.looks[model.outcome].word, model.opaque && "not analysed"].filter(Boolean).join(" · ");

/**
 * Wraps a name at its underscores and dots.
 * @param {Model} model
 */
function nameLines(model) {
  const lines = [""];
  for (const part of nameParts(model.name)) {
    const last = lines.length - 1;
    if (lines[last] === "" || (lines[last] + part).length <= NAME_WIDTH) lines[last] += part;
    else lines.push(part);
  }
  return lines.map(shortened);
}

/** @param {Model} model */
const headerHeight = (model) => (nameLines(model).length + (modelNote(model) ? 2 : 1)) * LINE_HEIGHT;

/**
 * @param {View} view
 * @param {Focus} focus
 */
function drawGraph(view, focus) {
  /** @type {Map<number, Box>} */
  const boxes = new Map();
  for (const [model, columns] of view.models) {
    const labels = [...nameLines(models[model]), modelNote(models[model]), ...columns.map((column) => columnName({ model, column }))];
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
    const arrow = shape("path", { d: `M${routes[i].to.x},${heightOf(link.to)}l${-ARROW},-3.5v7z`, class: "arrow" });
    svg.append(shape("g", { class: classList("link", link.step && "rows", near && "near") }, shape("path", { d: path }), arrow, title));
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
  for (const stop of [...route.lanes, { x: route.to.x - ARROW, y: endY, width: 0 }]) {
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
  const classes = classList("model", model.class && "edited", index === focus.model && "open");
  const lines = nameLines(model);
  const header = shape(
    "a",
    { href: address({ model: index }) },
    shape("title", {}, model.name),
    shape("rect", { width: box.width, height: box.height, rx: 6 }),
    shape("text", { y: 4, class: "name" }, ...lines.map((line) => shape("tspan", { x: PADDING, dy: LINE_HEIGHT }, line))),
    shape("text", { x: PADDING, y: 4 + (lines.length + 1) * LINE_HEIGHT, class: "note" }, modelNote(model)),
  );
  const ports = columns.map((column, row) => {
    const port = { model: index, column };
    const y = headerHeight(model) + row * PORT_HEIGHT;
    const note = model.columns?.[column]?.note;
    return shape(
      "a",
      { href: address(port), class: classList("port", index === focus.model && column === focus.column && "open", note && "noted") },
      shape("title", {}, [columnName(port), note].filter(Boolean).join(": ")),
      shape("rect", { x: 4, y, width: box.width - 8, height: PORT_HEIGHT - 2, rx: 3 }),
      shape("text", { x: PADDING, y: y + 14 }, shortened(columnName(port))),
    );
  });
  return coloured(shape("g", { class: classes, transform: `translate(${box.x},${box.y})` }, header, ...ports), page.looks[model.outcome]);
}
