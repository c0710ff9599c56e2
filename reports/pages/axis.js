// A story on an axis of calendar time: a bar for each span that the checker names, and a tick for each entry.
import { el, plainDuration, plainTime } from './dom.js';
import { laneOf, sentenceOf, toneOf } from './entries.js';

/** @typedef {{kind: string, text: string, from: string, to: string}} Span */

/**
 * @param {Span[]} spans
 * @param {import('./entries.js').Entry[]} entries
 */
export function timeAxis(spans, entries) {
  const times = [...spans.flatMap(({ from, to }) => [from, to]), ...entries.map(({ at }) => at)].sort();
  const [start, end] = [times[0], times[times.length - 1]];
  const length = Math.max(1, Date.parse(end) - Date.parse(start));

  /**
   * @param {HTMLElement} mark
   * @param {string} from
   * @param {string} [to]
   */
  function place(mark, from, to = from) {
    mark.style.left = `${(100 * (Date.parse(from) - Date.parse(start))) / length}%`;
    mark.style.width = `${(100 * (Date.parse(to) - Date.parse(from))) / length}%`;
    return mark;
  }
  const bars = spans.flatMap(({ kind, text, from, to }) => [
    el('span', {}, text, ' ', el('b', {}, plainDuration(Date.parse(to) - Date.parse(from)))),
    el('div', 'track', place(el('i', { className: `span ${kind}`, title: `${plainTime(from)} to ${plainTime(to)}` }), from, to)),
  ]);
  const ticks = entries
    .filter((entry) => laneOf(entry) !== 'step')
    .map((entry) => place(el('i', { className: `tick in-${laneOf(entry)} ${toneOf(entry)}`, title: `${plainTime(entry.at)}: ${sentenceOf(entry)}` }), entry.at));
  const scale = el('div', 'scale', el('time', {}, plainTime(start)), el('time', {}, `${plainTime(end)} UTC`));
  return el('div', 'axis', bars, el('span', {}, 'The entries below'), el('div', 'track', ticks), scale);
}
