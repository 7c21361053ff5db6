// The details at the right of the page.

/** How many items of each list the panel shows at first. */
const FIRST_ITEMS = 12;

/**
 * @param {string} title
 * @param {...Child} nodes
 */
const titled = (title, ...nodes) => foldable([title], ...nodes);

/**
 * @param {string} title
 * @param {number} length
 */
const withCount = (title, length) => (length > 1 ? `${title} (${counted(length)})` : title);

/** @param {Item} item */
function listItem(item) {
  const model = modelByName.get(item.name ?? "");
  const name = model === undefined ? nameSpan(item.name ?? "") : anchor({ model }, "", nameSpan(item.name ?? ""));
  return element(
    "div",
    "item",
    element("div", "heading", Boolean(item.name) && name, tag(item.tag), item.place && element("span", "place", item.place)),
    ...(item.lines ?? []).map((line) => element("div", "", line)),
    ...(item.remarks ?? []).map((line) => element("div", "hint", line)),
    item.excerpt && element("pre", "", item.excerpt),
  );
}

/** @param {List[] | undefined} lists */
const listSections = (lists) => (lists ?? []).map((list) => titled(withCount(list.title, list.items.length), batched(list.items, listItem, FIRST_ITEMS)));

function overviewPanel() {
  const command = page.verdict?.command;
  return [
    ...listSections(page.lists),
    command && titled("Reproduce", element("pre", "", command)),
    element("p", "hint", models.length > 0 ? "Open a model to see its columns, then a column to follow it." : "There is nothing to show."),
  ];
}

/** @param {Table} table */
function tableSection(table) {
  /** @type {(tag: string, cells: string[]) => HTMLElement} */
  const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  return titled(table.title, element("table", "", row("th", table.header), ...table.rows.map((cells) => row("td", cells))));
}

/**
 * @param {number} model
 * @param {number | undefined} open
 */
function columnSection(model, open) {
  const columns = models[model].columns ?? [];
  const order = columnOrder(model);
  /** @param {number} column */
  const row = (column) => {
    const note = column === ROWS ? "what decides them" : columns[column].note;
    const name = element("span", "name", columnName({ model, column }));
    return anchor({ model, column }, column === open ? "row open" : "row", name, note && element("span", column === ROWS ? "place" : "remark", note));
  };
  return order.length > 0 && titled(withCount("Columns", columns.length), batched(order, row));
}

/**
 * @param {string} title
 * @param {Link[]} links
 * @param {"from" | "to"} end
 */
function pathSection(title, links, end) {
  const distinct = [...new Map(links.map((link) => [portKey(link[end]), link])).values()];
  /** @param {Link} link */
  const row = (link) => anchor(link[end], "row", nameSpan(portName(link[end])), element("span", "place", link.step));
  return titled(withCount(title, distinct.length), distinct.length > 0 ? batched(distinct, row, FIRST_ITEMS) : element("div", "hint", "Nothing."));
}

/**
 * @param {number} index
 * @param {number | undefined} column
 * @param {Child[]} paths
 */
function modelPanel(index, column, paths) {
  const model = models[index];
  const followed = column !== undefined;
  return [
    followed ? anchor({ model: index }, "back", `← ${model.name}`) : anchor({}, "back", "← Overview"),
    element("h2", "", nameSpan(followed ? portName({ model: index, column }) : model.name), !followed && tag(page.looks[model.outcome].word)),
    element("div", "place", model.file),
    ...paths,
    ...listSections(model.lists),
    model.sql && titled(model.sql.title, sqlListing(model.sql.lines)),
    columnSection(index, column),
    ...(model.tables ?? []).map(tableSection),
  ];
}
