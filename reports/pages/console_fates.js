// The console's live fates: their counts in the header, each loss with its cause and remedies on top, and the list.
import { startSender } from './console_actions.js';
import { actionButton, read, view } from './console_api.js';
import { callout, el, fill, prose } from './dom.js';
import { fateChips, outcomeKey, outcomeList } from './fates.js';

/**
 * @typedef {import('./fates.js').Outcome} Outcome
 * @typedef {import('./fates.js').Finding} Finding
 * @typedef {import('./fates.js').Remedy} Remedy
 */

const SHOWN_FINDINGS = 3;

/**
 * Events that are merely under way are no alarm, while a loss is one even if nobody could have prevented it.
 * @param {Finding} finding
 */
const isAlarm = ({ kind, verdict }) => kind === 'lost' || (kind !== 'stall' && verdict !== 'allowed');

/** @param {Finding} finding whose first sentence says what happened, and the others why */
function findingCallout({ kind, text, remedy }) {
  const [what, ...why] = text.split(/(?<=\.) /);
  return callout(kind === 'lost' ? 'failed' : 'warning', what, el('p', {}, why.join(' ')), remedy && el('p', {}, el('strong', {}, 'Remedy: '), remedy));
}

/** @param {Finding[]} findings */
const findingsView = (findings) => [
  ...findings.slice(0, SHOWN_FINDINGS).map(findingCallout),
  findings.length > SHOWN_FINDINGS && el('p', 'lead', `${findings.length - SHOWN_FINDINGS} more are not shown. See Fates.`),
];

/** @param {{remedies: Remedy[], advice?: string} | undefined} found */
function remediesView(found) {
  if (!found || (found.remedies.length === 0 && !found.advice)) return [];
  const remedies = found.remedies.map(({ text, sender, flow }) =>
    el('p', {}, prose(text), ' ', actionButton('Apply', () => startSender({ ...sender, flow }), { title: 'Start the sender with this change' })),
  );
  return callout('note', remedies.length > 0 ? 'Remedies, proved by running these steps again' : 'Remedy', remedies, found.advice && el('p', 'lines', prose(found.advice)));
}

/**
 * @param {(outcome: Outcome) => void} onChoose
 * @param {(outcome: Outcome) => void} onChange told how the chosen one now stands
 */
export function liveFates(onChoose, onChange) {
  let chosenKey = '';
  let readAt = '';
  let remediedLosses = '';
  const chips = view(fateChips);
  const findings = view(findingsView);
  const remedies = view(remediesView);
  const about = el('div');
  const list = outcomeList((outcome) => ((chosenKey = outcomeKey(outcome)), onChoose(outcome)));

  /** @param {Finding[]} alarms */
  async function findRemedies(alarms) {
    // Running the session again holds up the org, so that is done for a new cause, and not for each event.
    const losses = alarms.filter(({ kind }) => kind === 'lost').map(({ seq }) => seq).join();
    if (remediedLosses === losses) return;
    remedies.show(losses ? await read('remedies') : undefined);
    remediedLosses = losses;
  }

  return {
    chips: chips.element,
    alarms: el('div', { className: 'alarms', role: 'alert' }, findings.element, remedies.element),
    element: el('div', {}, about, list.element),
    clearChoice: list.clearChoice,
    /** @param {import('./console_api.js').State} state */
    async update({ last, channels }) {
      // An event can expire without any entry in the journal.
      const now = JSON.stringify([last, channels.map(({ retained }) => retained)]);
      if (readAt === now) return;
      /** @type {{fates: Record<string, number>, findings: Finding[], outcomes: Outcome[], note?: string}} */
      const { fates, findings: all, outcomes, note } = await read('fates');
      const total = Object.values(fates).reduce((sum, count) => sum + count, 0);
      const cut = outcomes.length < total && `Of ${total.toLocaleString('en')}, the ${outcomes.length} worst and newest are shown.`;
      const none = total === 0 && !note && 'Nothing is owed to anybody yet. Start the sender, and then change a record.';
      fill(about, [note, cut, none].map((text) => text && el('p', 'lead', prose(text))));
      list.element.hidden = total === 0;
      chips.show(fates);
      findings.show(all.filter(isAlarm));
      await list.show(outcomes);
      const chosen = outcomes.find((outcome) => outcomeKey(outcome) === chosenKey);
      if (chosen) onChange(chosen);
      await findRemedies(all.filter(isAlarm));
      readAt = now;
    },
  };
}
