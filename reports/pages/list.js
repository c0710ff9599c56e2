// A list of any length, drawn a page at a time. Its rows wrap, the keyboard moves the choice, and it prints whole.
import { counted, el, fill } from './dom.js';

const PAGE_ROWS = 200;
const PRINTED_ROWS = 10_000;

/**
 * An array will do, and so will something that has to unpack its items first.
 * @template Item
 * @typedef {{length: number, slice: (from: number, to: number) => Item[] | Promise<Item[]>}} Items
 */

/** @type {WeakMap<Element, (printing: boolean) => void>} */
const printers = new WeakMap();
for (const type of ['beforeprint', 'afterprint']) {
  addEventListener(type, () => document.querySelectorAll('.rows').forEach((rows) => printers.get(rows)?.(type === 'beforeprint')));
}

/**
 * @template Item
 * @param {object} options
 * @param {string} options.label
 * @param {HTMLElement} options.heading
 * @param {(item: Item, before?: Item) => HTMLElement} options.draw
 * @param {(item: Item) => unknown} options.keyOf tells the chosen item when the list changes
 * @param {(item: Item) => void} options.onChoose
 * @param {boolean} [options.live] stay at the end while the reader is there
 */
export function pagedList({ label, heading, draw, keyOf, onChoose, live }) {
  /** @type {Items<Item>} */
  let items = [];
  /** @type {Item[]} */
  let page = [];
  /** @type {Item[]} */
  let printable = [];
  /** @type {unknown} */
  let chosenKey;
  let first = 0;
  let turns = 0;
  const rows = el('div', { className: 'rows', role: 'listbox', ariaLabel: label, tabIndex: 0 });
  const count = el('small', 'count');
  /** @returns {number} */
  const lastFirst = () => Math.max(0, live ? items.length - PAGE_ROWS : items.length - 1 - ((items.length - 1) % PAGE_ROWS));
  /** @type {Record<string, () => number>} */
  const targets = { First: () => 0, Previous: () => first - PAGE_ROWS, Next: () => first + PAGE_ROWS, Last: lastFirst };
  /** @type {HTMLButtonElement[]} */
  const turners = Object.entries(targets).map(
    ([text, target]) => el('button', { onclick: () => turnTo(target()).then(() => (rows.scrollTop = text === 'Last' ? rows.scrollHeight : 0)) }, text),
  );

  /**
   * @param {Item[]} drawn
   * @param {number} from the index of the first
   */
  function paint(drawn, from) {
    fill(rows, drawn.map((item, i) => {
      const row = Object.assign(draw(item, drawn[i - 1]), { role: 'option', id: `${label}-${from + i}`.replace(/ /g, '-') });
      row.classList.add('row');
      row.onclick = () => choose(from + i);
      return row;
    }));
    markChosen(drawn);
    const whole = drawn.length === items.length;
    const range = `${(from + 1).toLocaleString('en')} to ${(from + drawn.length).toLocaleString('en')} of `;
    fill(count, !whole && range, counted(items.length, 'row'));
    turners.forEach((button, i) => Object.assign(button, { hidden: whole, disabled: i < 2 ? from === 0 : from + drawn.length === items.length }));
  }

  /** @param {Item[]} drawn */
  function markChosen(drawn) {
    rows.removeAttribute('aria-activedescendant');
    drawn.forEach((item, i) => {
      const isChosen = keyOf(item) === chosenKey;
      rows.children[i].ariaSelected = String(isChosen);
      if (isChosen) rows.setAttribute('aria-activedescendant', rows.children[i].id);
    });
  }

  /**
   * Gives false if a later turn has overtaken it.
   * @param {number} from
   */
  async function turnTo(from) {
    const turn = ++turns;
    const start = Math.max(0, Math.min(from, lastFirst()));
    const loaded = await items.slice(start, start + PAGE_ROWS);
    if (turn !== turns) return false;
    [first, page] = [start, loaded];
    paint(page, first);
    return true;
  }

  /**
   * @param {number} index
   * @param {boolean} [quietly] scroll the list alone, and not the window
   */
  async function choose(index, quietly = false) {
    if (index < 0 || index >= items.length) return;
    const isOnPage = index >= first && index < first + page.length;
    if (!isOnPage && !(await turnTo(index - (index % PAGE_ROWS)))) return;
    chosenKey = keyOf(page[index - first]);
    markChosen(page);
    const row = /** @type {HTMLElement} */ (rows.children[index - first]);
    if (quietly) rows.scrollTop = row.offsetTop + row.offsetHeight > rows.clientHeight ? row.offsetTop - rows.clientHeight / 2 : 0;
    else row.scrollIntoView({ block: 'nearest' });
    onChoose(page[index - first]);
  }

  /**
   * @param {Items<Item>} shown
   * @param {boolean} [keepPlace] they are the same items, or more of them
   */
  async function show(shown, keepPlace = false) {
    const isAtEnd = first + page.length >= items.length && rows.scrollTop + rows.clientHeight >= rows.scrollHeight - 8;
    const follows = live && keepPlace && isAtEnd;
    items = shown;
    if (!(await turnTo(follows ? lastFirst() : keepPlace ? first : 0))) return;
    if (follows || !keepPlace) rows.scrollTop = follows ? rows.scrollHeight : 0;
    // Printing cannot wait for items to be unpacked.
    printable = page;
    setTimeout(async () => {
      const loaded = await shown.slice(0, PRINTED_ROWS);
      if (items === shown) printable = loaded;
    });
  }

  rows.onkeydown = (event) => {
    const onPage = page.findIndex((item) => keyOf(item) === chosenKey);
    const at = first + onPage;
    const index = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: items.length - 1 }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    choose(Math.max(0, Math.min(onPage < 0 && event.key === 'ArrowUp' ? first : index, items.length - 1)));
  };
  printers.set(rows, (printing) => (printing && printable !== page ? paint(printable, 0) : paint(page, first)));
  return {
    element: el('div', 'list', heading, rows, el('div', 'bar pager', count, turners)),
    show,
    choose,
    clearChoice() {
      chosenKey = undefined;
      markChosen(page);
    },
  };
}
