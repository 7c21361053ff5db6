// Elements are built from text nodes, never from HTML, so a name cannot become markup.

/** @typedef {Node | string | false | undefined} Child What is false or undefined is left out. */

/** How many items of a list are in the page at first, and how many each click adds. */
const BATCH = 200;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {number} n */
const counted = (n) => n.toLocaleString("en");

/** @param {...(string | false | undefined)} names */
const classList = (...names) => names.filter(Boolean).join(" ");

/**
 * Splits a name where it may wrap: after underscores and dots.
 * @param {string} name
 */
const nameParts = (name) => name.split(/(?<=[_.])(?![_.])/);

/** @param {string} name */
const nameSpan = (name) => element("span", "name", ...nameParts(name).flatMap((part) => [part, element("wbr", "")]));

/** @param {Child[]} nodes */
const present = (nodes) => nodes.filter((node) => node !== false && node !== undefined);

/**
 * @param {string} tag
 * @param {string} className
 * @param {...Child} nodes
 */
function element(tag, className, ...nodes) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...present(nodes));
  return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Child} nodes
 */
function shape(tag, attributes, ...nodes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...present(nodes));
  return made;
}

/**
 * Gives the address of a view, so that Back and a copied link work.
 * @param {Focus} focus
 */
function address({ model, column }) {
  if (model === undefined) return "#";
  const parts = new URLSearchParams({ model: models[model].name });
  if (column === ROWS) parts.set("rows", "");
  else if (column !== undefined) parts.set("column", columnName({ model, column }));
  return `#${parts}`;
}

/**
 * @param {string} hash
 * @returns {Focus}
 */
function focusAt(hash) {
  const parts = new URLSearchParams(hash.slice(1));
  const model = modelByName.get(parts.get("model") ?? "");
  if (model === undefined) return {};
  if (parts.has("rows")) return { model, column: ROWS };
  const column = models[model].columns?.findIndex(({ name }) => name === parts.get("column")) ?? -1;
  return column < 0 ? { model } : { model, column };
}

/**
 * @param {Focus} focus
 * @param {string} className
 * @param {...Child} nodes
 */
function anchor(focus, className, ...nodes) {
  const made = element("a", className, ...nodes);
  made.setAttribute("href", address(focus));
  return made;
}

/**
 * Gives an element the colours of an outcome.
 * @template {HTMLElement | SVGElement} E
 * @param {E} target
 * @param {Look} look
 */
function coloured(target, look) {
  target.style.setProperty("--fill", look.fill);
  target.style.setProperty("--stroke", look.stroke);
  return target;
}

/** @param {string | undefined} word An outcome or a class. */
function tag(word) {
  if (!word) return undefined;
  const look = page.looks.find((candidate) => candidate.word === word);
  return look ? coloured(element("span", "tag", word), look) : element("span", `tag ${word}`, word);
}

/**
 * Makes a section that the reader can fold.
 * @param {Child[]} title
 * @param {...Child} nodes
 */
function foldable(title, ...nodes) {
  const made = element("details", "", element("summary", "", ...title), ...nodes);
  made.toggleAttribute("open", true);
  return made;
}

/**
 * Shows a list a batch at a time.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Node} render
 * @param {number} first How many to show at first.
 */
function batched(items, render, first = BATCH) {
  const list = element("div", "", ...items.slice(0, first).map(render));
  if (items.length > first) {
    const more = element("button", "more", `${counted(items.length - first)} more`);
    more.onclick = () => more.replaceWith(batched(items.slice(first), render));
    list.append(more);
  }
  return list;
}
