// One scenario's page of the report: what failed and what would cure it, each event's fate, and the timeline.
import { callout, chip, counted, el, plainDuration, prose, table } from './dom.js';
import { fateChips, outcomeList } from './fates.js';
import { addressOf, journalOf, judgedFields, outcomesOf, results, statusOf } from './report_data.js';
import { timeline } from './timeline.js';

/**
 * @typedef {import('./report_data.js').Scenario} Scenario
 * @typedef {import('./fates.js').Outcome} Outcome
 * @typedef {import('./fates.js').Finding} Finding
 */

/** @param {Scenario} scenario */
function requirementLinks({ covers = [] }) {
  const covered = (results.requirements ?? []).filter(({ id }) => covers.includes(id));
  return covered.map(({ id, level, text }) => el('p', {}, el('a', { href: addressOf(undefined, { tab: 'Requirements', requirement: id }) }, id), ` (${level}): ${text}`));
}

/** @param {Scenario} scenario */
function remedyCallout({ remedies = [], advice }) {
  const proved = remedies.map((/** @type {import('./fates.js').Remedy} */ { text }) => el('p', {}, prose(text)));
  const title = proved.length > 0 ? `${proved.length > 1 ? 'Remedies, each' : 'Remedy,'} proved by running the scenario again` : 'Remedy';
  return (proved.length > 0 || advice) && callout('note', title, proved, advice && el('p', 'lines', prose(advice)));
}

/** @param {Scenario} scenario */
function recoveriesCard({ recoveries = [] }) {
  const signs = { subscribed: 'It subscribed', delivered: 'It was sent events', call: 'It called the target' };
  /** @param {{after: string, by: keyof signs, ms: number, troubleMs: number, tries: number, logins: number, deliveries: number}} recovery */
  const cells = ({ after, by, ms, troubleMs, tries, logins, deliveries }) => [
    after === 'heal' ? 'The trouble was healed' : ['A fault at ', el('code', {}, after)],
    `${signs[by]} ${plainDuration(ms)} later`,
    `${troubleMs > 0 ? `${plainDuration(troubleMs)} of trouble: ` : ''}${tries} ${tries === 1 ? 'try' : 'tries'} met a fault, ${counted(logins, 'login')}, ${counted(deliveries, 'event')} sent`,
  ];
  return recoveries.length > 0 && el('section', 'card recoveries', el('h2', {}, 'When it was next heard from'), table(['After', 'Back', 'Cost'], recoveries.map(cells)));
}

/**
 * The failure's detail, the findings and the fates all tell the same causes. Each is left to the last that tells it.
 * @param {Scenario} scenario
 * @param {Outcome[]} outcomes
 * @param {(outcome: Outcome) => void} onChoose
 */
function verdicts(scenario, outcomes, onChoose) {
  const { failure, reason, output } = scenario;
  const troubled = outcomes.filter(({ fate }) => fate !== 'delivered');
  /** @type {Finding[]} */
  const findings = (scenario.findings ?? []).filter((/** @type {Finding} */ { kind, verdict }) => verdict !== 'allowed' || kind === 'lost');
  const toldBelow = [...new Set([...troubled.map(({ cause }) => cause), ...findings.flatMap(({ text, remedy }) => [text, remedy ?? ''])])].filter(Boolean);
  const isNews = (/** @type {string} */ line) => !toldBelow.some((text) => line.includes(text)) && !/^\s*actual fates:/.test(line);
  const detail = (failure?.detail ?? '').split('\n').filter(isNews).join('\n');
  const repeated = toldBelow.filter((text) => failure?.message.includes(text)).sort((a, b) => b.length - a.length)[0];
  const isToldBelow = repeated === failure?.message;
  const message = isToldBelow ? 'Not met' : repeated ? failure.message.replace(repeated, 'see below.') : failure?.message;
  const links = requirementLinks(scenario);
  const remedies = new Set();

  /** @param {Finding} finding */
  function findingCallout({ verdict, seq, text, remedy }) {
    const outcome = troubled.find((each) => each.seq === seq && text.includes(each.cause));
    const isNewRemedy = remedy && !remedies.has(remedy) && remedies.add(remedy);
    return callout(
      verdict === 'fail' && statusOf(scenario) === 'failed' ? 'failed' : 'warning',
      outcome ? text.replace(outcome.cause, '').replace('Of the first: ', '') : text,
      outcome && el('button', { onclick: () => onChoose(outcome) }, 'Show its story'),
      isNewRemedy && el('p', {}, el('strong', {}, 'Remedy: '), prose(remedy)),
    );
  }
  return [
    failure && (!isToldBelow || links.length > 0 || detail.trim()) && callout(statusOf(scenario) === 'failed' ? 'failed' : 'warning', message, detail.trim() && el('pre', {}, detail), links),
    reason && callout(scenario.notJudged ? 'warning' : 'skipped', reason[0].toUpperCase() + reason.slice(1)),
    ...findings.map(findingCallout),
    remedyCallout(scenario),
    output && el('details', {}, el('summary', {}, "The consumer's output"), el('pre', {}, output)),
  ];
}

/**
 * The page's parts, and what restores the choices of an address once they are in the document.
 * @param {Scenario} scenario
 */
export async function scenarioPage(scenario) {
  const journal = journalOf(scenario);
  const outcomes = await outcomesOf(scenario);
  /** @type {{fate?: number, entry?: number}} */
  let chosen = {};
  const remember = (/** @type {typeof chosen} */ choices) => history.replaceState(null, '', addressOf(scenario, (chosen = choices)));
  const entries = timeline(journal, {
    title: 'Timeline',
    onLeaveStory: () => (fates.clearChoice(), remember({})),
    onChoose: ({ seq }) => remember({ ...chosen, entry: seq }),
  });
  const fates = outcomeList((outcome) => {
    const fate = outcomes.indexOf(outcome) + 1;
    remember(fate === chosen.fate ? chosen : { fate });
    entries.tell(outcome, chosen.entry);
  });
  const showStory = (/** @type {Outcome} */ outcome) => fates.choose(outcome).then(() => fatesCard.scrollIntoView({ block: 'start' }));
  const fatesCard = el('section', 'card', el('h2', {}, `What became of each ${outcomes.every(({ kind }) => kind === 'event') ? 'event' : 'item'}`), fates.element);
  await fates.show(outcomes);

  return {
    parts: [
      el('a', { href: '#', className: 'back' }, '← All scenarios'),
      el('h1', {}, chip(statusOf(scenario)), ' ', scenario.name),
      el(
        'p',
        'byline',
        el('code', {}, scenario.file),
        fateChips(scenario.fates),
        scenario.restarts > 0 && chip('warning', `${counted(scenario.restarts, 'restart')} after it had exited`),
        scenario.crashPoints > 0 && chip('note', `${counted(scenario.crashPoints, 'crash point')} tried`),
      ),
      scenario.description && el('p', 'lead', scenario.description),
      ...(scenario.failure ? [] : requirementLinks(scenario)),
      ...verdicts(scenario, outcomes, showStory),
      ...judgedFields([scenario]).map((line) => line && el('p', 'lead', line)),
      recoveriesCard(scenario),
      outcomes.length > 0 && fatesCard,
      journal.length > 0 && entries.element,
    ],
    /** @param {URLSearchParams} choices */
    restore(choices) {
      const outcome = outcomes[Number(choices.get('fate')) - 1];
      chosen = { fate: outcome && Number(choices.get('fate')), entry: Number(choices.get('entry')) || undefined };
      return outcome ? fates.choose(outcome) : entries.tell(undefined, chosen.entry);
    },
  };
}
