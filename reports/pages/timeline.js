// The timeline of the report and the console: a row for each entry in its lane, and the chosen entry's payload.
// It shows the whole journal, or the story of one outcome as the checker has put it together.
import { timeAxis } from './axis.js';
import { chip, el, fill, offer, parseExactly, plainDuration, plainTime, pretty, wordsOf } from './dom.js';
import { LANES, entryHasWords, laneOf, mayHaveWords, sentenceOf, toneOf } from './entries.js';
import { pagedList } from './list.js';

/**
 * @typedef {import('./entries.js').Entry} Entry
 * @typedef {import('./fates.js').Outcome} Outcome
 * @typedef {import('./list.js').Items<Entry>} Entries
 * @typedef {object} Journal
 * @property {() => Entries} all
 * @property {(seqs: number[]) => Promise<Entry[]>} pick those of them that it holds
 * @property {(wanted: (entry: Entry) => boolean, mayBe: (line: string) => boolean, signal: AbortSignal) => Promise<Entries>} find
 */

const ROW_CHARACTERS = 300;
const NOTED_PAUSE_MS = 10_000;

/** @type {Record<string, (entry: Entry) => boolean>} */
const SCOPES = {
  'All entries': () => true,
  Trouble: (entry) => ['bad', 'fault'].includes(toneOf(entry)),
  Steps: (entry) => laneOf(entry) === 'step',
  Org: (entry) => laneOf(entry) === 'org',
  Consumer: (entry) => laneOf(entry) === 'consumer',
  Target: (entry) => laneOf(entry) === 'target',
};

/**
 * @param {Entry} entry
 * @param {Entry} [before]
 */
function entryRow(entry, before) {
  const sentence = sentenceOf(entry);
  const pauseMs = before ? Date.parse(entry.at) - Date.parse(before.at) : 0;
  const text = sentence.length > ROW_CHARACTERS ? `${sentence.slice(0, ROW_CHARACTERS)}…` : sentence;
  return el(
    'div',
    'lanes',
    pauseMs >= NOTED_PAUSE_MS && el('span', 'pause', `${plainDuration(pauseMs)} later`),
    el('time', { title: entry.at }, plainTime(entry.at).slice(5)),
    el('span', `mark in-${laneOf(entry)} ${toneOf(entry)}`, text),
  );
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function fieldText(value) {
  if (Array.isArray(value)) return value.map(fieldText).join('\n');
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** @param {Entry} entry */
function entryDetail(entry) {
  const { seq, at, kind, body, payload, ...rest } = parseExactly(entry.source);
  // What changed matters more to a reader than the long header that the event begins with.
  const { ChangeEventHeader, ...values } = payload?.ChangeEventHeader ? payload : { ChangeEventHeader: undefined };
  const content = typeof body === 'string' ? pretty(body) : JSON.stringify(ChangeEventHeader ? { ...values, ChangeEventHeader } : payload, null, 2);
  const fields = Object.entries(rest).filter(([name]) => name !== 'ms');
  return [
    el('h3', {}, `${kind} `, el('small', {}, `entry ${seq} at ${at}`)),
    el(
      'dl',
      {},
      fields.flatMap(([name, value]) => [
        el('dt', {}, name),
        el('dd', {}, name === 'expiresAt' ? new Date(value).toISOString() : fieldText(value)),
      ]),
    ),
    content && el('pre', {}, content),
  ];
}

/**
 * @param {Journal} journal
 * @param {object} options
 * @param {string} options.title
 * @param {() => void} options.onLeaveStory
 * @param {(entry: Entry) => void} [options.onChoose]
 * @param {boolean} [options.live] keep the newest entry in view
 */
export function timeline(journal, { title, onLeaveStory, onChoose, live }) {
  /** @type {Outcome | undefined} */
  let told;
  /** @type {Entries} */
  let shown = [];
  let latest = new AbortController();
  const heading = el('h2');
  const above = el('div');
  const ending = el('p', 'ending');
  const detail = el('aside', { className: 'detail', tabIndex: 0, ariaLabel: 'The chosen entry' });
  const search = el('input', { type: 'search', placeholder: 'Filter by any text or ID', ariaLabel: 'Filter the entries', oninput: () => refresh() });
  const scope = offer(el('select', { ariaLabel: 'Kind of entry', onchange: () => refresh() }), Object.keys(SCOPES));
  const leave = el('button', { onclick: () => (tell(undefined), onLeaveStory()) }, 'Back to the whole journal');
  const bar = el('div', 'bar', search, scope, leave);
  const list = pagedList({
    label: 'Entries',
    heading: el('div', 'lanes heading', el('span', {}, 'UTC'), LANES.map((lane) => el('span', `swatch ${lane}`, lane))),
    draw: entryRow,
    keyOf: ({ seq }) => seq,
    onChoose: (entry) => (fill(detail, entryDetail(entry)), onChoose?.(entry)),
    live,
  });
  const element = el('section', 'card timeline', heading, above, bar, el('div', 'split', el('div', {}, list.element, ending), detail));

  /**
   * Gives false if a later call has overtaken it.
   * @param {boolean} [keepPlace]
   */
  async function refresh(keepPlace = false) {
    latest.abort();
    const { signal } = (latest = new AbortController());
    const outcome = told;
    const words = wordsOf(search.value);
    const inScope = SCOPES[scope.value];
    /** @param {Entry} entry */
    const wanted = (entry) => inScope(entry) && (words.length === 0 || entryHasWords(entry, words));
    const story = outcome && (await journal.pick(outcome.entries));
    const isFiltered = words.length > 0 || scope.selectedIndex > 0;
    bar.ariaBusy = 'true';
    const found = story ? story.filter(wanted) : isFiltered ? await journal.find(wanted, mayHaveWords(words), signal) : journal.all();
    if (signal.aborted) return false;
    bar.ariaBusy = 'false';
    leave.hidden = !outcome;
    element.classList.toggle('story', Boolean(outcome));
    fill(heading, outcome ? `${outcome.name}: its story` : title);
    fill(ending, outcome && ['Its fate on channel ', el('code', {}, outcome.channel), ': ', chip(`fate-${outcome.fate}`, outcome.fate)]);
    const isCut = story && story.length < outcome.entries.length;
    fill(
      above,
      story && outcome.spans && timeAxis(outcome.spans, story),
      outcome?.abridged && el('p', 'lead', 'Of the many faults, errors and subscriptions meanwhile, only the first and the last few are shown.'),
      isCut && el('p', 'lead', 'The journal has dropped its oldest entries, so the story is not whole.'),
    );
    await list.show((shown = found), keepPlace);
    return !signal.aborted;
  }

  /** @param {number} seq */
  async function chooseEntry(seq) {
    const [oldest] = await shown.slice(0, 1);
    await list.choose(Array.isArray(shown) ? shown.findIndex((entry) => entry.seq === seq) : seq - oldest.seq, true);
  }

  /**
   * @param {Outcome | undefined} outcome whose story to show in place of the whole journal
   * @param {number} [seq] the entry to choose; by default the one that first tells of the outcome's item
   */
  async function tell(outcome, seq = outcome?.seq) {
    told = outcome;
    search.value = '';
    scope.selectedIndex = 0;
    list.clearChoice();
    fill(detail, el('p', 'empty', 'Choose an entry to see its fields and payload.'));
    if ((await refresh()) && seq) await chooseEntry(seq);
  }

  return {
    element,
    tell,
    /** @param {Outcome} [outcome] the one that is told, as it now stands */
    update(outcome = told) {
      told &&= outcome;
      return refresh(true);
    },
  };
}
