// The report's frame and first page: the totals, the scenarios and the requirement matrix.
import { chip, counted, el, fill, table, tabs } from './dom.js';
import { fateChips, scenarioPage } from './report_scenario.js';

/**
 * @typedef {import('./report_scenario.js').Scenario} Scenario
 * @typedef {{id: string, text: string, level: string, verdict: string, why: string, fix: string, scenarios: string[]}} Requirement
 * @type {{summary: Record<string, number>, scenarios: Scenario[], requirements?: Requirement[]} & Record<string, any>}
 */
const results = JSON.parse(document.getElementById('results')?.textContent ?? '');
const scenariosById = new Map(results.scenarios.map((scenario) => [scenario.id, scenario]));
const URGENCY = ['failed', 'fail', 'warning', 'passed', 'pass', 'skipped'];

/** @param {Scenario} scenario */
const linkTo = (scenario) => `#${encodeURIComponent(scenario.id)}`;

/**
 * A table, the most urgent rows first, under a box that filters it.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} statusOf
 * @param {string[]} headings
 * @param {(item: Item) => Parameters<typeof table>[1][number]} cellsOf
 */
function filtered(items, statusOf, headings, cellsOf) {
  const sorted = [...items].sort((a, b) => URGENCY.indexOf(statusOf(a)) - URGENCY.indexOf(statusOf(b)));
  const place = el('div');
  const search = el('input', { type: 'search', placeholder: 'Filter', oninput: draw });
  function draw() {
    const wanted = sorted.filter((item) => JSON.stringify(item).toLowerCase().includes(search.value.toLowerCase()));
    fill(place, table(headings, wanted.map(cellsOf), 'Nothing matches.'));
  }
  draw();
  return el('div', {}, el('div', 'bar', search), place);
}

/** @param {Scenario} scenario */
const scenarioCells = (scenario) => [
  chip(scenario.status),
  [el('a', { href: linkTo(scenario) }, scenario.name), el('small', 'under', scenario.failure?.message ?? scenario.reason)],
  fateChips(scenario.fates),
];

/** @param {Requirement} requirement */
function requirementCells({ id, text, level, verdict, why, fix, scenarios }) {
  const squares = (scenarios ?? []).flatMap((scenarioId) => scenariosById.get(scenarioId) ?? []).map((scenario) => {
    const title = `${scenario.status}: ${scenario.name}`;
    return el('a', { href: linkTo(scenario), className: `square ${scenario.status}`, title, ariaLabel: title });
  });
  const more = el('details', { open: verdict === 'fail' }, el('summary', {}, text), el('p', {}, why), el('p', {}, el('strong', {}, 'Fix: '), fix));
  return [chip(verdict), [el('code', {}, id), el('small', 'under', level)], more, squares];
}

function overviewPage() {
  const { summary, scenarios, requirements = [] } = results;
  /** @type {Record<string, number>} */
  const fates = {};
  for (const scenario of scenarios) {
    for (const [fate, count] of Object.entries(scenario.fates ?? {})) fates[fate] = (fates[fate] ?? 0) + count;
  }
  const totals = ['passed', 'failed', 'skipped'].map((status) =>
    el('div', `total ${summary[status] ? status : ''}`, el('b', {}, summary[status]), status),
  );
  const panels = {
    Scenarios: filtered(scenarios, (item) => item.status, ['Result', 'Scenario', 'Events'], scenarioCells),
    Requirements: filtered(requirements, (item) => item.verdict, ['Verdict', 'Requirement', '', 'Scenarios'], requirementCells),
  };
  return [
    el('h1', {}, summary.failed ? `${counted(summary.failed, 'scenario')} failed` : `${counted(summary.passed, 'scenario')} passed`),
    el('div', 'totals', totals, el('div', 'byline', fateChips(fates))),
    tabs(panels).element,
  ];
}

const facts = [
  results.subject === 'consumer' ? 'an outside consumer' : 'the built-in sender',
  results.standard && `standard ${results.standard}`,
  results.seed !== undefined && `seed ${results.seed}`,
  results.interrupted && 'interrupted',
];
const main = el('main');
const overview = overviewPage();
document.body.prepend(
  el('header', {}, el('a', { href: '#', className: 'brand' }, 'orgsim ', el('span', {}, 'report')), el('small', {}, facts.filter(Boolean).join(' · '))),
  main,
);

async function route() {
  const index = results.scenarios.findIndex((scenario) => linkTo(scenario) === location.hash);
  if (index < 0) return void fill(main, overview);
  fill(main, el('p', 'empty', 'Opening the journal…'));
  fill(main, el('a', { href: '#' }, '← All scenarios'), await scenarioPage(results.scenarios[index], index));
  scrollTo(0, 0);
}
onhashchange = route;
route();
