// A model's SQL, with the lines that the change adds and removes.

/** How many unchanged lines stay in view around a change. */
const CONTEXT = 3;
/** How many lines of a model that was not edited are in view at first. */
const FIRST_LINES = 12;

const KEYWORDS =
  "select|from|where|with|as|on|using|join|left|right|full|inner|cross|outer|lateral|group|order|partition|by|having|qualify|limit|" +
  "union|intersect|except|all|distinct|case|when|then|else|end|and|or|not|in|is|null|between|like|exists|over";
/** Splits a line so that every other piece is a comment, a Jinja tag, a string or a keyword. */
const TOKEN = new RegExp(String.raw`(--.*|\{[{%#].*?(?:[}%#]\}|$)|'[^']*'|\b(?:${KEYWORDS})\b)`, "i");

/** @param {string} text */
function highlighted(text) {
  /** @type {Record<string, string>} */
  const kinds = { "-": "comment", "{": "jinja", "'": "string" };
  return text.split(TOKEN).map((piece, i) => (i % 2 === 0 ? piece : element("span", kinds[piece[0]] ?? "keyword", piece)));
}

/**
 * Lists lines with their numbers at head. Those far from any change are folded away.
 * @param {string[]} lines Each starts with a space, + or -.
 */
function sqlListing(lines) {
  /** @type {Record<string, string>} */
  const classes = { "+": "added", "-": "removed" };
  const isChange = (/** @type {string} */ line) => line[0] !== " ";
  const edited = lines.some(isChange);
  const listing = element("pre", "sql");
  /** @type {HTMLElement[]} */
  let folded = [];
  const flush = () => {
    const hidden = folded;
    folded = [];
    if (hidden.length <= CONTEXT) return listing.append(...hidden);
    const more = element("button", "more", `Show ${counted(hidden.length)} unchanged lines`);
    more.onclick = () => more.replaceWith(...hidden);
    listing.append(more);
  };
  let number = 0;
  lines.forEach((text, i) => {
    // The indentation stands apart, so that a long line wraps under its own start.
    const code = text.slice(1).trimStart();
    const indentation = element("span", "indent", text.slice(1, text.length - code.length));
    const line = element("div", classes[text[0]] ?? "", indentation, element("span", "", ...highlighted(code)));
    line.dataset.gutter = `${text[0] === "-" ? "" : ++number} ${text[0]}`;
    if (edited ? lines.slice(Math.max(i - CONTEXT, 0), i + CONTEXT + 1).some(isChange) : i < FIRST_LINES) {
      flush();
      listing.append(line);
    } else {
      folded.push(line);
    }
  });
  flush();
  return listing;
}
