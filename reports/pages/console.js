// The console's frame, and the polling that keeps it live. Everything is made anew when the org is.
import { connectionPanel, publishPanel, queryPanel, senderPanel, troublePanel } from './console_actions.js';
import { actionButton, call, notice, read, shownOrg, view } from './console_api.js';
import { liveFates } from './console_fates.js';
import { recordsPanel } from './console_records.js';
import { basketsPanel, callsPanel, channelsPanel } from './console_views.js';
import { callout, chip, counted, el, fill, plainTime, tabs } from './dom.js';
import { entryOf, useKinds } from './entries.js';
import { timeline } from './timeline.js';

/**
 * @typedef {import('./console_api.js').State} State
 * @typedef {import('./console_api.js').Panel} Panel
 * @typedef {import('./entries.js').Entry} Entry
 */

const POLL_MS = 400;
const KEPT_ENTRIES = 20_000;

const status = el('div', 'status');
const banner = el('div', { className: 'banner', role: 'alert' });
const main = el('main');
let isOwnReset = false;

async function saveScenario() {
  const href = URL.createObjectURL(new Blob([await call('scenario')], { type: 'application/yaml' }));
  el('a', { href, download: 'scenario.yaml' }).click();
  return 'Saved. Run it with: orgsim run scenario.yaml';
}

async function reset() {
  if (!confirm('Restore the org? Its records and events will be gone.')) return;
  isOwnReset = true;
  await call('reset', { method: 'POST' });
  return 'The org is as it was at the start.';
}

/**
 * @param {number} after
 * @param {number} limit
 * @returns {Promise<Entry[]>}
 */
async function readEntries(after, limit) {
  const { entries } = await read('journal', { after: String(after), limit: String(limit) });
  return entries.map((/** @type {unknown} */ entry) => entryOf(JSON.stringify(entry)));
}

/** The newest entries of the org's journal. */
function heldJournal() {
  /** @type {Entry[]} */
  let entries = [];
  let seen = 0;
  let isCut = false;
  return {
    all: () => entries,
    held: () => ({ entries, isCut }),
    /** @param {number[]} seqs of which the org may hold more than the page does */
    async pick(seqs) {
      const picked = seqs.map(async (seq) => entries[seq - entries[0]?.seq] ?? (await readEntries(seq - 1, 1)).filter((entry) => entry.seq === seq));
      return (await Promise.all(picked)).flat();
    },
    find: async (/** @type {(entry: Entry) => boolean} */ wanted) => entries.filter(wanted),
    /**
     * Gives whether there was anything new.
     * @param {State} state
     */
    async catchUp({ first, last, began }) {
      if (last <= seen) return false;
      const after = Math.max(seen, first - 1, last - KEPT_ENTRIES);
      const fresh = await readEntries(after, KEPT_ENTRIES);
      const hasGap = fresh.length > 0 && fresh[0].seq > seen + 1;
      entries = (hasGap ? fresh : entries.concat(fresh)).slice(-KEPT_ENTRIES);
      seen = entries.at(-1)?.seq ?? last;
      isCut = entries[0]?.seq > began;
      return true;
    },
  };
}

/** @param {Record<string, Panel>} panels */
const tabsOf = (panels) =>
  tabs(Object.fromEntries(Object.entries(panels).map(([name, { element }]) => [name, element])), () => shownOrg.refresh()).element;

/** @param {{sender: State['sender'], faults: number}} facts */
const headerChips = ({ sender, faults }) => [
  sender && (sender.running.length > 0 ? chip('note', 'sender running') : chip('warning', 'sender stopped')),
  faults > 0 && chip('warning', counted(faults, 'fault')),
];

/** Fills the page for a session, and gives the function that brings it up to date. */
async function openSession() {
  const [info, kinds] = await Promise.all([read('info'), read('kinds')]);
  useKinds(kinds);
  const journal = heldJournal();
  const entries = timeline(journal, { title: 'Journal', live: true, onLeaveStory: () => fates.clearChoice() });
  const fates = liveFates(entries.tell, entries.update);
  const chips = view(headerChips);
  const clock = el('small');
  const cut = el('p', 'lead');
  const actions = {
    Connection: connectionPanel(info),
    Sender: senderPanel(),
    Records: recordsPanel(),
    SOQL: queryPanel(),
    Publish: publishPanel(),
    'Faults and clock': troublePanel(),
  };
  const views = { Fates: fates, Channels: channelsPanel(), 'Target calls': callsPanel(journal.held), Baskets: basketsPanel() };
  entries.element.append(cut);
  await entries.tell(undefined);
  fill(status, chips.element, fates.chips, clock);
  fill(main, fates.alarms, el('div', 'columns', tabsOf(actions), tabsOf(views)), entries.element);

  return async (/** @type {State} */ state) => {
    chips.show({ sender: state.sender, faults: state.faults.length });
    fill(clock, `Org time ${plainTime(state.calendar)} UTC`);
    if (await journal.catchUp(state)) await entries.update();
    fill(cut, journal.held().isCut && `Only the newest ${journal.all().length.toLocaleString('en')} entries are held here.`);
    await Promise.all([...Object.values(actions), ...Object.values(views)].map((panel) => panel.update?.(state)));
  };
}

/** @type {Awaited<ReturnType<typeof openSession>> | undefined} */
let update;
let shownSession = '';

/**
 * What is on the page is dimmed and out of reach while it may be stale.
 * @param {string} [why]
 */
function freeze(why) {
  if (why && !main.inert) fill(banner, callout('failed', why));
  if (!why && main.inert) fill(banner);
  main.inert = status.inert = Boolean(why);
}

async function refreshNow() {
  /** @type {State | undefined} */
  const state = await call('state').then(JSON.parse, () => undefined);
  freeze(state ? undefined : 'The org does not answer, so what is shown may be out of date. Is orgsim serve still running?');
  if (!state) return;
  shownOrg.session = state.session;
  if (shownSession !== state.session) {
    update = await openSession();
    const dismiss = el('button', { onclick: () => fill(banner) }, 'Dismiss');
    fill(banner, shownSession && !isOwnReset && callout('warning', 'The org was reset or restarted. Everything here has been read again. ', dismiss));
    [shownSession, isOwnReset] = [state.session, false];
  }
  await update?.(state);
}

// One refresh runs at a time. One that fails, as when the org is replaced under it, is made good by the next.
let refreshing = Promise.resolve();
shownOrg.refresh = () => (refreshing = refreshing.then(refreshNow).catch(console.warn));

const buttons = el('div', 'buttons', actionButton('Reset', reset), actionButton('Save as scenario', saveScenario, { className: 'primary' }));
document.body.prepend(el('header', {}, el('span', 'brand', 'orgsim ', el('span', {}, 'console')), status, buttons), banner, main, notice);
for (;;) {
  await shownOrg.refresh();
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
