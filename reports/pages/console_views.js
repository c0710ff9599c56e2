// The console's right side: things to watch. Each view is drawn from the org's state and the journal.
import { attempt, runStep } from './console_api.js';
import { chip, counted, el, pretty, table } from './dom.js';
import { toneOf } from './entries.js';

/**
 * @typedef {import('./console_api.js').Channel} Channel
 * @typedef {import('./entries.js').Entry} Entry
 */

const NEWEST = 50;

/**
 * @param {Channel[]} channels
 * @param {(topic: string) => void} onChoose
 */
export function channelsView(channels, onChoose) {
  const rows = channels.map(({ topic, retained, subscribers, managed }) => [
    [
      el('code', {}, topic),
      ...managed.map(({ name, state, committed, uncommitted }) =>
        el('small', 'under', `${name} (${state}): `, committed ? `committed ${committed}, ${uncommitted} after it` : 'nothing committed'),
      ),
    ],
    el('button', { onclick: () => onChoose(topic), title: 'Show them in the journal' }, retained.toLocaleString('en')),
    subscribers.length === 0
      ? el('small', {}, 'none')
      : subscribers.slice(0, NEWEST).map(({ client, subscription, transport, lag }) =>
          el('div', {}, chip(lag ? 'warning' : 'pass', `lag ${lag}`), el('small', { title: transport }, client ?? `${transport} ${subscription}`)),
        ),
  ]);
  return table(['Channel', 'Events', 'Subscribers'], rows);
}

/** @param {Entry[]} entries */
export function callsView(entries) {
  const calls = entries.filter((entry) => entry.kind === 'call');
  if (calls.length === 0) return el('p', 'empty', 'No call has reached the mock target yet.');
  return calls.slice(-NEWEST).reverse().map((call, i) => {
    const status = chip(toneOf(call) === 'bad' ? 'fail' : 'pass', call.status || 'no reply');
    const summary = el('summary', {}, status, el('code', {}, `${call.method} ${call.path} `), el('small', {}, call.at));
    return el('details', { className: 'call', open: i === 0 }, summary, el('pre', {}, pretty(call.body ?? '')));
  });
}

/** @param {Entry[]} entries */
export function basketsView(entries) {
  const baskets = [...new Map(entries.filter((e) => e.kind === 'basket').map((e) => [e.basket, e])).values()];
  const waiting = new Set(baskets.filter((basket) => basket.status === 'Init').map((basket) => basket.interface));
  const buttons = [...waiting].map((name) => {
    const reprocess = () => runStep({ reprocess: { interface: name } }).then(() => `Reprocessed ${name}.`);
    return el('button', { onclick: () => attempt(reprocess) }, `Reprocess ${name}`);
  });
  const rows = baskets.slice(-NEWEST).reverse().map((b) => [el('code', {}, b.basket), b.interface, b.mode, b.records, b.status]);
  return [
    baskets.length > 0 && el('div', 'bar', buttons, el('small', {}, counted(baskets.length, 'basket'))),
    table(['Basket', 'Interface', 'Mode', 'Records', 'Status'], rows, 'No SKYVVA upload has made a basket yet.'),
  ];
}
