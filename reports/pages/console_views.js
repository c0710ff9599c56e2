// The console's right side: things to watch. Each view shows what the org, the checker or the journal says.
import { actionButton, cutNote, read, runStep, view } from './console_api.js';
import { chip, counted, el, fill, plainTime, pretty, table } from './dom.js';
import { toneOf } from './entries.js';

/**
 * @typedef {import('./console_api.js').Channel} Channel
 * @typedef {import('./console_api.js').Panel} Panel
 * @typedef {import('./entries.js').Entry} Entry
 * @typedef {{key: number, summary: () => import('./dom.js').Child[], text: () => string}} Item
 */

const NEWEST = 50;

/** Items that open to show their text. One that the reader has opened stays so as others arrive. */
function foldedItems() {
  const element = el('div');
  /** @type {Map<number, HTMLDetailsElement>} */
  let drawn = new Map();
  /** @param {Item[]} items the newest first, which begins open */
  function show(items) {
    if (items.length === drawn.size && items.every(({ key }) => drawn.has(key))) return;
    /** @param {Item} item */
    const draw = (item) => el('details', { className: 'call', open: item === items[0] }, el('summary', {}, item.summary()), el('pre', {}, item.text()));
    drawn = new Map(items.map((item) => [item.key, drawn.get(item.key) ?? draw(item)]));
    fill(element, [...drawn.values()]);
  }
  return { element, show };
}

/**
 * @param {Channel} channel
 * @param {() => Promise<void>} open
 */
const channelCells = ({ topic, retained, subscribers, managed }, open) => [
  [
    el('code', {}, topic),
    ...managed.map(({ name, state, committed, uncommitted }) =>
      el('small', 'under', `${name} (${state}): `, committed ? `committed ${committed}, ${uncommitted} after it` : 'nothing committed'),
    ),
  ],
  actionButton(retained.toLocaleString('en'), open, { ariaLabel: `Show the events of ${topic}` }),
  subscribers.length === 0
    ? el('small', {}, 'none')
    : [
        ...subscribers.slice(-NEWEST).map(({ client, subscription, transport, lag }) =>
          el('div', {}, chip(lag ? 'warning' : 'skipped', `${lag.toLocaleString('en')} unsent`), el('small', { title: transport }, client ?? `${transport} ${subscription}`)),
        ),
        cutNote(NEWEST, subscribers.length),
      ],
];

/** @returns {Panel} */
export function channelsPanel() {
  let openTopic = '';
  let listed = '';
  const element = el('div');
  const events = foldedItems();
  const about = el('div');
  const channels = view((/** @type {Channel[]} */ all) =>
    table(['Channel', 'Retained', 'Subscribers'], all.map((channel) => channelCells(channel, async () => open(channel.topic)))),
  );

  /** @param {string} topic or nothing, for all channels */
  function open(topic) {
    [openTopic, listed] = [topic, ''];
    events.show([]);
    const back = el('button', { onclick: () => open('') }, 'All channels');
    fill(element, topic ? [el('div', 'bar', back, el('code', {}, topic)), fill(about), events.element] : channels.element);
  }

  /** @param {string} topic */
  async function list(topic) {
    /** @type {{retained: number, events: {event: number, replayId: string, at: string, data: unknown}[]}} */
    const held = await read('events', { channel: topic, limit: String(NEWEST) });
    if (topic !== openTopic) return;
    fill(about, held.retained === 0 && el('p', 'empty', 'The channel retains no event.'), cutNote(NEWEST, held.retained));
    events.show(held.events.map(({ event, replayId, at, data }) => ({
      key: event,
      summary: () => [`Event ${event} (replay ID ${replayId}) `, el('small', {}, plainTime(at))],
      text: () => JSON.stringify(data, null, 2),
    })));
  }
  open('');
  return {
    element,
    async update(state) {
      channels.show(state.channels);
      const channel = state.channels.find(({ topic }) => topic === openTopic);
      if (openTopic && !channel) open('');
      if (channel && listed !== (listed = `${channel.retained} ${channel.lastReplayId}`)) await list(channel.topic);
    },
  };
}

/**
 * @param {() => {entries: Entry[], isCut: boolean}} held the newest part of the journal
 * @returns {Panel}
 */
export function callsPanel(held) {
  const items = foldedItems();
  const about = view((/** @type {{count: number, isCut: boolean}} */ { count, isCut }) => {
    if (isCut) return el('p', 'lead', `The journal below no longer holds the oldest calls. The newest ${Math.min(count, NEWEST)} are shown.`);
    return count === 0 ? el('p', 'empty', 'No call has reached the mock target yet.') : cutNote(NEWEST, count);
  });
  return {
    element: el('div', {}, about.element, items.element),
    update() {
      const { entries, isCut } = held();
      const calls = entries.filter(({ kind }) => kind === 'call');
      about.show({ count: calls.length, isCut });
      items.show(calls.slice(-NEWEST).reverse().map((call) => ({
        key: call.seq,
        summary: () => [chip(toneOf(call) === 'bad' ? 'fail' : 'pass', call.status || 'no reply'), el('code', {}, `${call.method} ${call.path} `), el('small', {}, plainTime(call.at))],
        text: () => pretty(call.body ?? ''),
      })));
    },
  };
}

/** @param {import('./console_api.js').Basket[]} baskets */
function basketsView(baskets) {
  const waiting = new Set(baskets.filter(({ status }) => status === 'Init').map((basket) => basket.interface));
  const buttons = [...waiting].map((name) => actionButton(`Reprocess ${name}`, () => runStep({ reprocess: { interface: name } }).then(() => `Reprocessed ${name}.`)));
  const rows = baskets.slice(-NEWEST).reverse().map((b) => [el('code', {}, b.basket), b.interface, b.mode, b.records, b.status]);
  return [
    baskets.length > 0 && el('div', 'bar', buttons, el('small', {}, counted(baskets.length, 'basket'))),
    cutNote(NEWEST, baskets.length),
    table(['Basket', 'Interface', 'Mode', 'Records', 'Status'], rows, 'No SKYVVA upload has made a basket yet.'),
  ];
}

/** @returns {Panel} */
export function basketsPanel() {
  const { element, show } = view(basketsView);
  return { element, update: ({ baskets }) => show(baskets) };
}
