// The console's frame, and the polling that keeps it live while its tab is in view.
import { connectionPanel, publishPanel, queryPanel, recordsPanel, senderPanel, troublePanel } from './console_actions.js';
import { attempt, call, notice, say } from './console_api.js';
import { basketsView, callsView, channelsView } from './console_views.js';
import { chip, el, fill, parseExactly, tabs } from './dom.js';
import { entryOf } from './entries.js';
import { timeline } from './timeline.js';

const POLL_MS = 400;
const KEPT_ENTRIES = 20_000;

/** @returns {Promise<import('./console_api.js').State>} */
const readState = async () => JSON.parse(await call('state'));

async function saveScenario() {
  const href = URL.createObjectURL(new Blob([await call('scenario')], { type: 'application/yaml' }));
  el('a', { href, download: 'scenario.yaml' }).click();
  return 'Saved. Run it with: orgsim run scenario.yaml';
}

async function reset() {
  if (!confirm('Restore the org? Its records and events will be gone.')) return;
  await call('reset', { method: 'POST' });
  location.reload();
}

const firstState = await readState();
/** @type {import('./entries.js').Entry[]} */
let entries = [];
let drawnChannels = '';
const status = el('small');
const views = { Channels: el('div'), 'Target calls': el('div'), Baskets: el('div') };
const journal = timeline(true);
const records = recordsPanel(firstState);
const actions = {
  Connection: connectionPanel(JSON.parse(await call('info'))),
  Sender: senderPanel(firstState),
  Records: records.element,
  SOQL: queryPanel(),
  Publish: publishPanel(firstState),
  'Faults and clock': troublePanel(firstState),
};

/** @type {string | undefined} */
let chosenTopic;

/** @param {string} [topic] whose events to show alone */
function showJournal(topic) {
  chosenTopic = topic;
  if (!topic) return journal.show(entries);
  const back = el('button', { onclick: () => showJournal() }, `${topic} only · show all`);
  journal.show(entries.filter((entry) => entry.topics?.includes(topic)), back);
}

/** @param {import('./console_api.js').State} state */
async function catchUp({ last }) {
  const seen = entries.at(-1)?.seq ?? 0;
  if (last === seen) return;
  /** @type {import('./entries.js').Entry[]} */
  const fresh = parseExactly(await call(`journal?after=${Math.max(seen, last - KEPT_ENTRIES)}`)).entries.map(
    (/** @type {unknown} */ entry) => entryOf(JSON.stringify(entry)),
  );
  entries = entries.concat(fresh).slice(-KEPT_ENTRIES);
  showJournal(chosenTopic);
  if (fresh.some(({ kind }) => kind === 'call')) fill(views['Target calls'], callsView(entries));
  if (fresh.some(({ kind }) => kind === 'basket')) fill(views.Baskets, basketsView(entries));
}

async function refresh() {
  const state = await readState();
  fill(status, state.senderRunning && chip('pass', 'sender running'), ` Org time ${state.calendar.slice(0, 19).replace('T', ' ')} UTC`);
  if (JSON.stringify(state.channels) !== drawnChannels) {
    drawnChannels = JSON.stringify(state.channels);
    fill(views.Channels, channelsView(state.channels, showJournal));
  }
  await catchUp(state);
}

fill(views['Target calls'], callsView([]));
fill(views.Baskets, basketsView([]));
document.body.prepend(
  el(
    'header',
    {},
    el('span', 'brand', 'orgsim ', el('span', {}, 'console')),
    status,
    el('button', { onclick: () => attempt(reset) }, 'Reset'),
    el('button', { className: 'primary', onclick: () => attempt(saveScenario) }, 'Save as scenario'),
  ),
  el(
    'main',
    {},
    el('div', 'columns', tabs(actions, (name) => name === 'Records' && attempt(records.list)).element, tabs(views).element),
    el('section', 'card', el('h2', {}, 'Journal'), journal.element),
  ),
  notice,
);

for (;;) {
  if (!document.hidden) await refresh().catch(() => say('failed', 'The org does not answer. Is `orgsim serve` still running?'));
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
