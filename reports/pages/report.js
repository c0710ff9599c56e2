// The report's frame. The address says which page is shown, and what is chosen on it.
import { chip, el, fill } from './dom.js';
import { addressOf, results } from './report_data.js';
import { gaps, overviewPage } from './report_overview.js';
import { scenarioPage } from './report_scenario.js';

const facts = [
  results.subject === 'consumer' ? 'an outside consumer' : 'the built-in sender',
  results.standard && `standard ${results.standard}`,
  results.clock && `${results.clock} time`,
  results.seed !== undefined && `seed ${results.seed}`,
];
const main = el('main');
const brand = el('a', { href: '#', className: 'brand' }, 'orgsim ', el('span', {}, 'report'));
document.body.prepend(el('header', {}, brand, gaps.length > 0 && chip('failed', 'incomplete'), el('small', {}, facts.filter(Boolean).join(' · '))), main);

/** @type {ReturnType<typeof overviewPage> | undefined} */
let overview;

async function route() {
  const address = location.hash;
  const [place, query] = address.split('?');
  const scenario = results.scenarios.find((each) => addressOf(each) === place);
  if (scenario) fill(main, el('p', 'empty', 'Opening the journal…'));
  const page = scenario ? await scenarioPage(scenario) : (overview ??= overviewPage());
  if (address !== location.hash) return;
  fill(main, page.parts);
  scrollTo(0, 0);
  await page.restore(new URLSearchParams(query));
}
onhashchange = route;
route();
