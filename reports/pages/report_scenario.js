// One scenario's page of the report: what failed, each event's fate, and the timeline.
import { chip, el, fill, longList } from './dom.js';
import { entryOf, storyOf } from './entries.js';
import { timeline } from './timeline.js';

/**
 * As in reports/results.h.
 * @typedef {{name: string, id: string, status: string, fates: Record<string, number>} & Record<string, any>} Scenario
 * @typedef {{event: number, replayId: string, channel: string, fate: string, cause: string, remedy?: string}} Outcome
 */

const WORST_FIRST = ['dropped', 'skipped', 'expired', 'pending', 'dead-lettered', 'duplicated', 'filtered', 'delivered'];

/** @param {Record<string, number>} fates */
export const fateChips = (fates) =>
  WORST_FIRST.filter((fate) => fates?.[fate]).map((fate) =>
    chip(`fate-${fate}`, `${fates[fate].toLocaleString('en')} ${fate}`),
  );

/** @param {string} id of the script element that holds it */
async function unpack(id) {
  const packed = document.getElementById(id)?.textContent;
  if (!packed) return '';
  const binary = atob(packed);
  const bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'))).text();
}

/**
 * @param {string} tone
 * @param {string} title
 * @param {...import('./dom.js').Child} content
 */
const callout = (tone, title, ...content) => el('div', `callout ${tone}`, el('strong', {}, title), content);

/** @param {string} [remedy] */
const remedyLine = (remedy) => remedy && el('p', {}, el('strong', {}, 'Remedy: '), remedy);

/** @param {Scenario} scenario */
function verdicts({ failure, reason, findings = [], cause, remedy, output }) {
  return [
    failure &&
      callout(
        'failed',
        failure.message,
        failure.detail && el('pre', {}, failure.detail),
      ),
    reason && callout('skipped', `Skipped: ${reason}`),
    ...findings
      .filter((/** @type {{verdict: string}} */ finding) => finding.verdict !== 'allowed')
      .map((/** @type {Record<string, string>} */ finding) =>
        callout(failure ? finding.verdict : 'warning', finding.text, remedyLine(finding.remedy)),
      ),
    cause && callout('note', 'Cause', el('p', {}, cause), remedyLine(remedy)),
    output && el('details', {}, el('summary', {}, "The consumer's output"), el('pre', {}, output)),
  ];
}

/**
 * @param {Outcome[]} outcomes
 * @param {(outcome: Outcome) => void} onChoose
 */
function eventsCard(outcomes, onChoose) {
  const why = el('div', 'why');
  const list = longList(
    (/** @type {Outcome} */ { event, replayId, fate, cause }) =>
      el('div', 'outcome', el('span', {}, event), el('code', {}, replayId), el('span', {}, chip(`fate-${fate}`, fate)), el('span', { title: cause }, cause)),
    (outcome) => {
      fill(why, el('p', {}, `On ${outcome.channel}: ${outcome.cause}`), remedyLine(outcome.remedy));
      onChoose(outcome);
    },
  );
  list.element.classList.add('short');
  list.show(outcomes.sort((a, b) => WORST_FIRST.indexOf(a.fate) - WORST_FIRST.indexOf(b.fate)));
  const heading = el('div', 'outcome heading', ['Event', 'Replay ID', 'Fate', 'Cause'].map((name) => el('span', {}, name)));
  return el('section', 'card', el('h2', {}, 'What became of each event'), heading, list.element, why);
}

/**
 * @param {Scenario} scenario
 * @param {number} index in the results
 */
export async function scenarioPage(scenario, index) {
  const entries = (await unpack(`journal-${index}`)).split('\n').filter(Boolean).map(entryOf);
  /** @type {Outcome[]} */
  const outcomes = JSON.parse((await unpack(`events-${index}`)) || '[]');
  const view = timeline();
  view.show(entries);

  /** @param {Outcome} outcome */
  function follow(outcome) {
    const back = el('button', { onclick: () => view.show(entries) }, `Event ${outcome.event} only · show all`);
    view.show(storyOf(entries, outcome), back);
    view.choose((entry) => entry.kind === 'published');
  }
  return [
    el('h1', {}, chip(scenario.status), ' ', scenario.name),
    el('p', 'byline', el('code', {}, scenario.file), fateChips(scenario.fates)),
    scenario.description && el('p', 'lead', scenario.description),
    ...verdicts(scenario),
    outcomes.length > 0 && eventsCard(outcomes, follow),
    entries.length > 0 && el('section', 'card', el('h2', {}, 'Timeline'), view.element),
  ];
}
