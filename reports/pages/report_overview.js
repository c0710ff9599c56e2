// The report's first page: the totals, the scenarios and the requirement matrix.
import { callout, chip, counted, el, fill, hasWords, offer, plainDuration, plainTime, prose, table, tableRow, tabs, wordsOf } from './dom.js';
import { ANY_FATE, WORST_FIRST, fateChips } from './fates.js';
import { addressOf, judgedFields, results, statusOf } from './report_data.js';

/**
 * @typedef {import('./report_data.js').Scenario} Scenario
 * @typedef {import('./report_data.js').Requirement} Requirement
 * @typedef {{status: string, fates: string[], row: HTMLTableRowElement}} Line
 */

const URGENCY = ['failed', 'fail', 'warning', 'not judged', 'incomplete', 'known failure', 'passed', 'pass', 'skipped'];
const ANY_STATUS = 'Any result';
const SCENARIO_HEADINGS = ['Result', 'Scenario', 'Fates'];
const REQUIREMENT_HEADINGS = ['Verdict', 'Requirement', 'What it asks', 'Scenarios'];

/**
 * The text that a node shows, with a break after each piece.
 * @param {Node} node
 * @returns {string}
 */
const shownText = (node) => node.nodeValue ?? [...node.childNodes].map(shownText).join('\n');

/**
 * A table, the most urgent rows first, under the controls that filter it.
 * @param {Line[]} lines
 * @param {string} noun
 * @param {string[]} headings
 * @param {() => void} onChange
 */
function filtered(lines, noun, headings, onChange) {
  const sorted = lines.map((line) => ({ ...line, text: shownText(line.row) })).sort((a, b) => URGENCY.indexOf(a.status) - URGENCY.indexOf(b.status));
  const fates = WORST_FIRST.filter((name) => lines.some((line) => line.fates.includes(name)));
  const changed = () => (draw(), onChange());
  const controls = {
    filter: el('input', { type: 'search', placeholder: 'Filter by any text', ariaLabel: `Filter the ${noun}s`, oninput: changed }),
    result: offer(el('select', { ariaLabel: `Result of the ${noun}`, onchange: changed }), [ANY_STATUS, ...new Set(sorted.map(({ status }) => status))]),
    fate: offer(el('select', { ariaLabel: `Fate in the ${noun}`, onchange: changed, hidden: fates.length === 0 }), [ANY_FATE, ...fates]),
  };
  const count = el('small', { className: 'count', role: 'status' });
  const place = el('div');

  function draw() {
    const words = wordsOf(controls.filter.value);
    const isWanted = (/** @type {typeof sorted[0]} */ line) =>
      [ANY_STATUS, line.status].includes(controls.result.value) && [ANY_FATE, ...line.fates].includes(controls.fate.value) && hasWords(line.text, words);
    const rows = sorted.filter(isWanted).map(({ row }) => row);
    // A row that is there for the sake of its folded text shows that text.
    for (const details of rows.flatMap((row) => row.querySelector('details') ?? [])) {
      details.open ||= words.some((word) => !hasWords(shownText(details.children[0]), [word]) && hasWords(shownText(details), [word]));
    }
    fill(count, rows.length < lines.length && `${rows.length.toLocaleString('en')} of `, counted(lines.length, noun));
    fill(place, table(headings, rows, 'Nothing matches.'));
  }
  return {
    element: el('div', {}, el('div', 'bar', Object.values(controls), count), place),
    choices: () => Object.fromEntries(Object.entries(controls).filter(([, { value }]) => ![ANY_STATUS, ANY_FATE].includes(value)).map(([name, { value }]) => [name, value])),
    /** @param {URLSearchParams} choices */
    restore(choices) {
      controls.filter.value = choices.get('filter') ?? '';
      for (const name of /** @type {const} */ (['result', 'fate'])) {
        controls[name].selectedIndex = Math.max(0, [...controls[name].options].findIndex(({ value }) => value === choices.get(name)));
      }
      draw();
    },
  };
}

/** @param {Scenario} scenario */
function scenarioLine(scenario) {
  const cells = [
    chip(statusOf(scenario)),
    [el('a', { href: addressOf(scenario) }, scenario.name), el('small', 'under', scenario.failure?.message ?? scenario.reason ?? scenario.file)],
    fateChips(scenario.fates),
  ];
  return { status: statusOf(scenario), fates: WORST_FIRST.filter((fate) => scenario.fates?.[fate]), row: tableRow(cells) };
}

const scenariosById = new Map(results.scenarios.map((scenario) => [scenario.id, scenario]));

/** @param {Requirement} requirement */
function requirementLine({ id, text, level, verdict, why, fix, scenarios = [] }) {
  const squares = scenarios.flatMap((scenarioId) => scenariosById.get(scenarioId) ?? []).map((scenario) => {
    const title = `${statusOf(scenario)}: ${scenario.name}`;
    return el('a', { href: addressOf(scenario), className: `square ${statusOf(scenario)}`, title, ariaLabel: title });
  });
  const reasons = [why && el('p', {}, prose(why)), fix && el('p', {}, el('strong', {}, 'How it is usually met: '), prose(fix))].filter(Boolean);
  const asks = reasons.length > 0 ? el('details', { open: verdict === 'fail' }, el('summary', {}, text), reasons) : text;
  const row = tableRow([chip(verdict), [el('code', {}, id), el('small', 'under', level)], asks, squares]);
  return { status: verdict, fates: [], row: Object.assign(row, { id: `requirement-${id}`, tabIndex: -1 }) };
}

/** Why the results are not those of a whole run. */
export const gaps = [
  results.interrupted && 'The run was interrupted.',
  results.missingShards && `${results.missingShards.length > 1 ? 'These shards are' : 'This shard is'} missing: ${results.missingShards.join(', ')}.`,
].filter(Boolean);

/** @param {Record<string, number>} counts of each status */
function headline(counts) {
  const failed = counts.failed && `${counted(counts.failed, 'scenario')} failed`;
  if (gaps.length > 0) return failed ? `Incomplete, and ${failed}` : 'Incomplete: not every scenario has a result';
  if (failed) return failed;
  const ran = (counts.passed ?? 0) + (counts.warning ?? 0);
  const passed = ran === 0 ? 'No scenario passed' : `${counted(ran, 'scenario')} passed`;
  return [passed, counts.warning && `${counts.warning} of them with a warning`, counts['not judged'] && `and ${counts['not judged']} could not be judged`].filter(Boolean).join(', ');
}

export function overviewPage() {
  const { scenarios, requirements = [], command, startedAt, durationMs, shard } = results;
  /** @type {Record<string, number>[]} */
  const [counts, fates] = [{ passed: 0, failed: 0 }, {}];
  for (const scenario of scenarios) {
    counts[statusOf(scenario)] = (counts[statusOf(scenario)] ?? 0) + 1;
    for (const [fate, count] of Object.entries(scenario.fates ?? {})) fates[fate] = (fates[fate] ?? 0) + count;
  }
  const totals = URGENCY.filter((status) => status in counts).map((status) => {
    const isColoured = counts[status] > 0 && !(status === 'passed' && gaps.length > 0);
    return el('div', `total ${isColoured ? status : ''}`, el('b', {}, counts[status]), status === 'warning' ? 'with a warning' : status);
  });

  let tab = 'Scenarios';
  const remember = () => history.replaceState(null, '', addressOf(undefined, { tab: tab === 'Scenarios' ? '' : tab, ...panels[tab].choices() }));
  /** @type {Record<string, ReturnType<typeof filtered>>} */
  const panels = { Scenarios: filtered(scenarios.map(scenarioLine), 'scenario', SCENARIO_HEADINGS, remember) };
  if (requirements.length > 0) panels.Requirements = filtered(requirements.map(requirementLine), 'requirement', REQUIREMENT_HEADINGS, remember);
  const card = tabs(Object.fromEntries(Object.entries(panels).map(([name, { element }]) => [name, element])), (name) => ((tab = name), remember()));

  return {
    parts: [
      el('h1', {}, headline(counts)),
      el('p', 'byline', command && el('code', {}, command), startedAt && el('small', {}, `${plainTime(startedAt)} UTC, in ${plainDuration(durationMs)}`)),
      gaps.length > 0 && callout('failed', gaps.join(' '), el('p', {}, 'These results do not show that the whole would pass.')),
      shard && callout('note', `This is only shard ${shard} of a run.`),
      el('div', 'totals', totals, el('div', 'byline', fateChips(fates))),
      ...judgedFields(scenarios).map((line) => line && el('p', 'lead', line)),
      card.element,
    ],
    /** @param {URLSearchParams} choices */
    restore(choices) {
      tab = Object.keys(panels).find((name) => name === choices.get('tab')) ?? 'Scenarios';
      card.show(tab);
      for (const [name, panel] of Object.entries(panels)) panel.restore(name === tab ? choices : new URLSearchParams());
      const row = document.getElementById(`requirement-${choices.get('requirement')}`);
      row?.querySelector('details')?.setAttribute('open', '');
      row?.scrollIntoView({ block: 'center' });
      row?.focus();
    },
  };
}
