// What became of each event, row or record, as the checker tells it.
import { chip, el, hasWords, offer, wordsOf } from './dom.js';
import { pagedList } from './list.js';

/**
 * As outcome_write_json() writes it.
 * @typedef {object} Outcome
 * @property {string} kind
 * @property {string} name
 * @property {string} channel
 * @property {string} topic
 * @property {string} fate
 * @property {string} cause
 * @property {number} seq
 * @property {number[]} entries
 * @property {boolean} [abridged]
 * @property {import('./axis.js').Span[]} [spans]
 * @typedef {{kind: string, verdict: string, seq: number, text: string, remedy?: string}} Finding
 * @typedef {{text: string, sender: Record<string, unknown>, flow?: unknown}} Remedy
 */

export const WORST_FIRST = ['dropped', 'skipped', 'expired', 'pending', 'dead-lettered', 'duplicated', 'filtered', 'delivered'];
export const ANY_FATE = 'Any fate';

/** @param {Record<string, number>} [fates] */
export const fateChips = (fates = {}) =>
  WORST_FIRST.filter((fate) => fates[fate]).map((fate) => chip(`fate-${fate}`, `${fates[fate].toLocaleString('en')} ${fate}`));

/** @param {Outcome} outcome */
export const outcomeKey = ({ channel, topic, seq, name }) => `${channel} ${topic} ${seq} ${name}`;

/** @param {Outcome} outcome */
const outcomeRow = ({ name, channel, topic, fate, cause }) =>
  el(
    'div',
    'outcome',
    el('span', {}, name),
    el('span', {}, channel, el('small', 'under', topic)),
    el('span', {}, chip(`fate-${fate}`, fate)),
    el('span', 'cause', cause),
  );

/** @param {(outcome: Outcome) => void} onChoose */
export function outcomeList(onChoose) {
  /** @type {Outcome[]} */
  let all = [];
  let shown = all;
  const search = el('input', { type: 'search', placeholder: 'Filter by any text', ariaLabel: 'Filter the fates', oninput: () => refresh() });
  const fate = el('select', { ariaLabel: 'Fate', onchange: () => refresh() });
  const list = pagedList({
    label: 'Fates',
    heading: el('div', 'outcome heading', ['What', 'Channel', 'Fate', 'Cause'].map((name) => el('span', {}, name))),
    draw: outcomeRow,
    keyOf: outcomeKey,
    onChoose,
  });

  /** @param {boolean} [keepPlace] */
  function refresh(keepPlace) {
    const words = wordsOf(search.value);
    const ofFate = fate.value === ANY_FATE ? all : all.filter((outcome) => outcome.fate === fate.value);
    shown = words.length === 0 ? ofFate : ofFate.filter((o) => hasWords(`${o.name}\n${o.channel}\n${o.topic}\n${o.fate}\n${o.cause}`, words));
    return list.show(shown, keepPlace);
  }
  return {
    element: el('div', 'fates', el('div', 'bar', search, fate), list.element),
    /** @param {Outcome[]} outcomes which are shown worst first */
    show(outcomes) {
      const groups = WORST_FIRST.map((name) => outcomes.filter((outcome) => outcome.fate === name));
      all = groups.flat();
      offer(fate, [ANY_FATE, ...WORST_FIRST.filter((_, i) => groups[i].length > 0)]);
      return refresh(true);
    },
    /** @param {Outcome} outcome */
    choose: (outcome) => list.choose(shown.indexOf(outcome), true),
    clearChoice: list.clearChoice,
  };
}
