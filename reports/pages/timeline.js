// The timeline of the report and the console: an overview strip, a row for each entry in its lane, and the
// chosen entry's payload.
import { counted, el, fill, longList, parseExactly, pretty } from './dom.js';
import { LANES, laneOf, sentenceOf, toneOf } from './entries.js';

/** @typedef {import('./entries.js').Entry} Entry */

/** @param {Entry} entry */
function entryRow(entry) {
  const text = sentenceOf(entry).slice(0, 300);
  const mark = el('span', { className: `mark in-${laneOf(entry)} ${toneOf(entry)}`, title: text }, text);
  return el('div', 'lanes', el('time', { title: entry.at }, entry.at.slice(5, 19).replace('T', ' ')), mark);
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function fieldText(value) {
  if (Array.isArray(value)) return value.map(fieldText).join('\n');
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** @param {Entry} entry */
function entryDetail(entry) {
  const { seq, at, kind, body, payload, ...rest } = parseExactly(entry.line);
  const content = typeof body === 'string' ? pretty(body) : JSON.stringify(payload, null, 2);
  const fields = Object.entries(rest).filter(([name]) => name !== 'ms');
  return [
    el('h3', {}, `${kind} `, el('small', {}, `entry ${seq} at ${at}`)),
    el(
      'dl',
      {},
      fields.flatMap(([name, value]) => [
        el('dt', {}, name),
        el('dd', {}, name === 'expiresAt' ? new Date(value).toISOString() : fieldText(value)),
      ]),
    ),
    content && el('pre', {}, content),
  ];
}

/**
 * One tick for each entry, left to right, with faults across every lane. Trouble is drawn last, to stay seen.
 * @param {HTMLCanvasElement} canvas
 * @param {Entry[]} entries
 */
function drawOverview(canvas, entries) {
  const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
  const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
  const pen = canvas.getContext('2d');
  if (!pen || !width) return;
  const laneHeight = height / LANES.length;
  const tick = Math.min(5 * devicePixelRatio, Math.max(devicePixelRatio, width / entries.length - 2));
  /** @type {Record<string, Set<number>>} */
  const ticks = { org: new Set(), consumer: new Set(), target: new Set(), bad: new Set(), fault: new Set() };

  entries.forEach((entry, i) => {
    const [lane, tone] = [laneOf(entry), toneOf(entry)];
    const x = Math.floor(((i + 0.5) / entries.length) * (width - tick));
    if (lane !== 'step') (ticks[tone] ?? ticks[lane]).add(x * LANES.length + LANES.indexOf(lane));
  });
  for (const [colour, places] of Object.entries(ticks)) {
    const swatch = canvas.appendChild(el('i', `swatch ${colour}`));
    pen.fillStyle = getComputedStyle(swatch).color;
    swatch.remove();
    for (const place of places) {
      const [x, lane] = [Math.floor(place / LANES.length), place % LANES.length];
      if (colour === 'fault') pen.fillRect(x, 0, Math.max(tick, 2), height);
      else pen.fillRect(x, (lane + 0.2) * laneHeight, tick, 0.6 * laneHeight);
    }
  }
}

/** @param {boolean} [live] keep the newest entry in view */
export function timeline(live = false) {
  /** @type {Entry[]} */
  let all = [];
  let shown = all;
  const detail = el('aside', 'detail', el('p', 'empty', 'Choose an entry to see its payload.'));
  const list = longList(entryRow, (entry) => fill(detail, entryDetail(entry)));
  const canvas = el('canvas', { role: 'img', ariaLabel: 'Overview of the timeline' });
  const count = el('small');
  const search = el('input', { type: 'search', placeholder: 'Filter by record ID, replay ID or any text', oninput: refresh });
  const scope = el('span');

  function refresh() {
    shown = search.value ? all.filter((entry) => entry.line.includes(search.value)) : all;
    fill(count, counted(shown.length, 'row'));
    list.show(shown, live);
    drawOverview(canvas, shown);
  }
  canvas.onclick = (event) => list.choose(Math.floor((event.offsetX / canvas.clientWidth) * shown.length));
  new ResizeObserver(() => drawOverview(canvas, shown)).observe(canvas);
  matchMedia('(prefers-color-scheme: dark)').onchange = () => drawOverview(canvas, shown);

  const laneNames = () => LANES.map((lane) => el('span', `swatch ${lane}`, lane));
  const rows = el('div', {}, el('div', 'lanes heading', el('span', {}, 'UTC'), laneNames()), list.element);
  return {
    element: el(
      'div',
      'timeline',
      el('div', 'bar', search, scope, count),
      el('div', 'overview', el('div', {}, laneNames()), canvas),
      el('div', 'split', rows, detail),
    ),
    /**
     * @param {Entry[]} entries
     * @param {HTMLElement} [note] says what the entries are limited to
     */
    show(entries, note) {
      all = entries;
      fill(scope, note);
      refresh();
    },
    /** @param {(entry: Entry) => boolean} wanted */
    choose: (wanted) => list.choose(shown.findIndex(wanted)),
  };
}
