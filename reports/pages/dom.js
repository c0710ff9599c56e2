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
 * @param {string} tone
 * @param {Child} title
 * @param {...(Child | Child[])} content
 */
export const callout = (tone, title, ...content) => el('div', `callout ${tone}`, title && el('strong', {}, title), ...content);

/**
 * A text in which backticks mark code.
 * @param {string} text
 */
export const prose = (text) => text.split(/`([^`]*)`/).map((part, i) => (i % 2 ? el('code', {}, part) : part));

/**
 * @param {string} name
 * @param {HTMLElement} control
 */
export const labelled = (name, control) => el('label', {}, name, Object.assign(control, { ariaLabel: name }));

/**
 * Gives a select these choices, unless it has them. What was chosen stays so.
 * @param {HTMLSelectElement} select
 * @param {string[]} choices
 * @param {string} [preferred] while nothing is chosen
 */
export function offer(select, choices, preferred) {
  if ([...select.options].map(({ value }) => value).join('\n') === choices.join('\n')) return select;
  const chosen = select.value || preferred;
  return fill(select, choices.map((choice) => el('option', { value: choice, selected: choice === chosen }, choice)));
}

/** @param {(Child | Child[])[]} cells */
export const tableRow = (cells) => el('tr', {}, cells.map((cell) => el('td', {}, cell)));

/**
 * @param {string[]} headings
 * @param {((Child | Child[])[] | HTMLTableRowElement)[]} rows
 * @param {string} [empty] what to say instead of a table with no rows
 */
export function table(headings, rows, empty = 'Nothing yet.') {
  if (rows.length === 0) return el('p', 'empty', empty);
  const head = el('thead', {}, el('tr', {}, headings.map((heading) => el('th', {}, heading))));
  const body = el('tbody', {}, rows.map((row) => (Array.isArray(row) ? tableRow(row) : row)));
  return el('div', 'scrolls', el('table', {}, headings.length > 0 && head, body));
}

/**
 * Panels of which one shows at a time. `onShow` is told the name of each that the reader chooses.
 * @param {Record<string, HTMLElement>} panels
 * @param {(name: string) => void} [onShow]
 */
export function tabs(panels, onShow) {
  const names = Object.keys(panels);
  const buttons = names.map((name, i) => {
    panels[name].role = 'tabpanel';
    const button = el('button', { role: 'tab', onclick: () => (show(name), onShow?.(name)) }, name);
    button.onkeydown = ({ key }) => {
      const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
      const next = step && buttons.at((i + step) % names.length);
      if (next) (next.focus(), next.click());
    };
    return button;
  });
  /** @param {string} chosen */
  function show(chosen) {
    names.forEach((name, i) => {
      panels[name].hidden = name !== chosen;
      buttons[i].ariaSelected = String(name === chosen);
      buttons[i].tabIndex = name === chosen ? 0 : -1;
    });
  }
  show(names[0]);
  const bar = el('div', { className: 'tabs', role: 'tablist' }, buttons);
  return { element: el('section', 'card', bar, Object.values(panels)), show };
}

/**
 * The words of a filter. A text matches if it has them all, in any order and any case.
 * @param {string} filter
 */
export const wordsOf = (filter) => filter.toLowerCase().split(/\s+/).filter(Boolean);

/**
 * @param {string} text
 * @param {string[]} words
 */
export function hasWords(text, words) {
  const lower = text.toLowerCase();
  return words.every((word) => lower.includes(word));
}

/**
 * A date and time without the T, the fraction and the Z.
 * @param {string} instant
 */
export const plainTime = (instant) => instant.slice(0, 19).replace('T', ' ');

/**
 * The two largest units, such as "48 h" or "5 min 30 s".
 * @param {number} ms
 */
export function plainDuration(ms) {
  const parts = Object.entries({ h: Math.floor(ms / 3_600_000), min: Math.floor(ms / 60_000) % 60, s: Math.floor(ms / 1000) % 60, ms: ms < 10_000 ? ms % 1000 : 0 });
  const largest = parts.findIndex(([, count]) => count > 0);
  const shown = largest < 0 ? [] : parts.slice(largest, largest + 2).filter(([, count]) => count > 0);
  return shown.map(([unit, count]) => `${count.toLocaleString('en')} ${unit}`).join(' ') || '0 ms';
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
