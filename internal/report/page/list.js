// The list of models at the left of the page, and its search.

/** How many models of each outcome are listed at first. */
const FIRST_MODELS = 40;

const search = /** @type {HTMLInputElement} */ (byId("search"));
const byName = new Intl.Collator("en").compare;
const listed = models
  .map((_, i) => i)
  .sort((a, b) => models[a].outcome - models[b].outcome || Number(!models[a].file) - Number(!models[b].file) || byName(models[a].name, models[b].name));

/** @param {{model: number, column?: number}} focus */
function listRow({ model, column }) {
  const name = column === undefined ? models[model].name : portName({ model, column });
  return coloured(anchor({ model, column }, "row", element("span", "dot"), nameSpan(name)), page.looks[models[model].outcome]);
}

/**
 * Finds columns by a part of their name, or by "model.column".
 * @param {string} query
 */
function findColumns(query) {
  const dot = query.lastIndexOf(".");
  const [inModel, inColumn] = [query.slice(0, Math.max(dot, 0)), query.slice(dot + 1)];
  return listed
    .filter((model) => models[model].name.toLowerCase().includes(inModel))
    .flatMap((model) => (models[model].columns ?? []).flatMap(({ name }, column) => (name.toLowerCase().includes(inColumn) ? [{ model, column }] : [])));
}

/** Lists the models that match the search, by outcome, and then the columns. */
function showList() {
  const query = search.value.trim().toLowerCase();
  /** @type {Map<string, {model: number, column?: number}[]>} */
  const groups = new Map();
  for (const model of listed.filter((i) => models[i].name.toLowerCase().includes(query))) {
    const fallback = page.verdict ? "outside the radius" : models[model].file ? "models" : "sources and seeds";
    append(groups, page.looks[models[model].outcome].word || fallback, { model });
  }
  if (query.length > 1) findColumns(query).forEach((port) => append(groups, "columns", port));
  const sections = [...groups].map(([title, found]) => foldable([title, element("span", "count", counted(found.length))], batched(found, listRow, FIRST_MODELS)));
  byId("models").replaceChildren(...(sections.length > 0 ? sections : [element("p", "hint", "Nothing matches.")]));
  markOpenRows();
}

/** Marks what is open without drawing the list again, which would lose the reader's place in it. */
function markOpenRows() {
  const open = focusAt(location.hash);
  const addresses = [address(open), address({ model: open.model })];
  for (const row of byId("models").querySelectorAll("a")) row.classList.toggle("open", addresses.includes(row.getAttribute("href") ?? ""));
}
