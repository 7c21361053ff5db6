// The details at the right of the page.

/** How many items of each list the panel shows at first. */
const FIRST_ITEMS = 25;
/** How many unchanged lines stay in view around a change to the SQL. */
const CONTEXT = 3;

/**
 * @param {string} title
 * @param {...Child} nodes
 */
const titled = (title, ...nodes) => element("section", "", element("h3", "", title), ...nodes);

/** @param {Item} item */
function listItem(item) {
  const model = modelByName.get(item.name ?? "");
  const name = model === undefined ? element("span", "name", item.name) : anchor({ model }, "name", item.name);
  return element(
    "div",
    "item",
    element("div", "heading", Boolean(item.name) && name, tag(item.tag), item.place && element("span", "place", item.place)),
    ...(item.lines ?? []).map((line) => element("div", "", line)),
    item.excerpt && element("pre", "", item.excerpt),
  );
}

/** @param {List[] | undefined} lists */
const listSections = (lists) => (lists ?? []).map((list) => titled(list.title, batched(list.items, listItem, FIRST_ITEMS)));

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
 * Shows SQL, with the lines far from any change folded away.
 * @param {{title: string, lines: string[]}} sql
 */
function sqlSection({ title, lines }) {
  /** @type {Record<string, string>} */
  const classes = { "+": "added", "-": "removed" };
  const code = element("pre", "sql");
  /** @type {HTMLElement[]} */
  let folded = [];
  const flush = () => {
    const hidden = folded;
    folded = [];
    if (hidden.length <= CONTEXT) return code.append(...hidden);
    const more = element("button", "more", `Show ${hidden.length} unchanged lines`);
    more.onclick = () => more.replaceWith(...hidden);
    code.append(more);
  };
  lines.forEach((text, i) => {
    const line = element("div", classes[text[0]] ?? "", text);
    if (lines.slice(Math.max(i - CONTEXT, 0), i + CONTEXT + 1).some((near) => near[0] !== " ")) {
      flush();
      code.append(line);
    } else {
      folded.push(line);
    }
  });
  flush();
  return titled(title, code);
}

/**
 * @param {number} model
 * @param {number | undefined} open
 */
function columnSection(model, open) {
  const columns = models[model].columns ?? [];
  const order = columns.map((_, i) => i).sort((a, b) => Number(!columns[a].note) - Number(!columns[b].note));
  if (models[model].rowsFrom) order.push(ROWS);
  /** @param {number} column */
  const row = (column) => {
    const note = column === ROWS ? "what decides them" : columns[column].note;
    const name = element("span", "name", columnName({ model, column }));
    return anchor({ model, column }, column === open ? "row open" : "row", name, note && element("span", column === ROWS ? "place" : "remark", note));
  };
  return order.length > 0 && titled("Columns", batched(order, row));
}

/**
 * @param {string} title
 * @param {Link[]} links
 * @param {"from" | "to"} end
 */
function pathSection(title, links, end) {
  const distinct = [...new Map(links.map((link) => [portKey(link[end]), link])).values()];
  /** @param {Link} link */
  const row = (link) => {
    const name = `${models[link[end].model].name}.${columnName(link[end])}`;
    return anchor(link[end], "row", element("span", "name", name), element("span", "place", link.step));
  };
  return titled(`${title} (${distinct.length.toLocaleString("en")})`, batched(distinct, row, FIRST_ITEMS));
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
    element("h2", "", element("span", "name", followed ? `${model.name}.${columnName({ model: index, column })}` : model.name), tag(page.looks[model.outcome].word)),
    element("div", "place", model.file),
    ...paths,
    ...listSections(model.lists),
    model.sql && sqlSection(model.sql),
    columnSection(index, column),
    ...(model.tables ?? []).map(tableSection),
  ];
}
