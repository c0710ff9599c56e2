// Building blocks of both pages. Everything is made of nodes, never of markup, so users' text stays text.
// The report joins these modules into one script: keep each import on one line, and top-level names unique.

/** @typedef {Node | string | number | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties or just the class name
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === 'string' ? { className: properties } : properties);
  return fill(element, ...children);
}

/**
 * Replaces an element's children.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) {
    if (child || child === 0) parent.append(child instanceof Node ? child : String(child));
  }
  return parent;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/**
 * A word in the colour of its meaning.
 * @param {string} word a status, verdict or fate
 * @param {string} [label]
 */
export const chip = (word, label = word) => el('span', `chip ${word}`, label);

/**
 * @param {string[]} headings
 * @param {(Child | Child[])[][]} rows
 * @param {string} [empty] what to say instead of a table with no rows
 */
export function table(headings, rows, empty = 'Nothing yet.') {
  if (rows.length === 0) return el('p', 'empty', empty);
  const head = el('thead', {}, el('tr', {}, headings.map((heading) => el('th', {}, heading))));
  const body = el('tbody', {}, rows.map((row) => el('tr', {}, row.map((cell) => el('td', {}, cell)))));
  return el('div', 'scrolls', el('table', {}, headings.length > 0 && head, body));
}

/**
 * Panels of which one shows at a time. `onShow` is told the name of each as it is chosen.
 * @param {Record<string, HTMLElement>} panels
 * @param {(name: string) => void} [onShow]
 */
export function tabs(panels, onShow) {
  const buttons = Object.keys(panels).map((name) => el('button', { role: 'tab', onclick: () => show(name) }, name));
  /** @param {string} chosen */
  function show(chosen) {
    Object.entries(panels).forEach(([name, panel], i) => {
      panel.hidden = name !== chosen;
      buttons[i].ariaSelected = String(name === chosen);
    });
    onShow?.(chosen);
  }
  show(Object.keys(panels)[0]);
  const bar = el('div', { className: 'tabs', role: 'tablist' }, buttons);
  return { element: el('section', 'card', bar, Object.values(panels)), show };
}

const ROW_PIXELS = 26;

/**
 * A list that draws only the rows in view, so its length costs nothing. Arrow keys move the choice.
 * @template Item
 * @param {(item: Item) => HTMLElement} draw
 * @param {(item: Item) => void} onChoose
 */
export function longList(draw, onChoose) {
  /** @type {Item[]} */
  let items = [];
  /** @type {Item | undefined} */
  let chosen;
  const sheet = el('div', 'sheet');
  const element = el('div', { className: 'long-list', tabIndex: 0, onscroll: redraw }, sheet);

  function redraw() {
    const first = Math.floor(element.scrollTop / ROW_PIXELS);
    const rows = items.slice(first, first + Math.ceil(element.clientHeight / ROW_PIXELS) + 1).map((item, i) => {
      const row = draw(item);
      row.classList.add('row');
      row.classList.toggle('chosen', item === chosen);
      row.style.top = `${(first + i) * ROW_PIXELS}px`;
      row.onpointerdown = () => choose(first + i);
      return row;
    });
    fill(sheet, rows);
  }

  /** @param {number} index */
  function choose(index) {
    if (!(index in items)) return;
    chosen = items[index];
    const offset = index * ROW_PIXELS - element.scrollTop;
    if (offset < -ROW_PIXELS || offset > element.clientHeight) element.scrollTop += offset - element.clientHeight / 2;
    redraw();
    onChoose(chosen);
  }

  /**
   * @param {Item[]} shown
   * @param {boolean} [follow] stay at the end, if the reader is there
   */
  function show(shown, follow = false) {
    const atEnd = element.scrollTop + element.clientHeight >= sheet.offsetHeight - ROW_PIXELS;
    items = shown;
    sheet.style.height = `${items.length * ROW_PIXELS}px`;
    if (follow && atEnd) element.scrollTop = element.scrollHeight;
    redraw();
  }

  element.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(chosen ? items.indexOf(chosen) + step : 0);
  };
  new ResizeObserver(redraw).observe(element);
  return { element, show, choose };
}

/**
 * JSON.parse, but an integer beyond 2^53, such as a commit number, keeps its digits for JSON.stringify.
 * @param {string} text
 */
export function parseExactly(text) {
  const { rawJSON } = /** @type {{rawJSON?: (text: string) => unknown}} */ (/** @type {unknown} */ (JSON));
  /** @type {(key: string, value: unknown, context?: {source: string}) => unknown} */
  const keep = (_, value, context) =>
    rawJSON && context && typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER
      ? rawJSON(context.source)
      : value;
  return JSON.parse(text, keep);
}

/**
 * Indents text that is JSON, and leaves any other as it is.
 * @param {string} text
 */
export function pretty(text) {
  try {
    return JSON.stringify(parseExactly(text), null, 2);
  } catch {
    return text;
  }
}
