// The console's left side: things to do. Every button that changes the org is one step of a scenario.
import { actionButton, form, read, runStep, view } from './console_api.js';
import { chip, counted, el, fill, labelled, offer, table } from './dom.js';

/**
 * @typedef {import('./console_api.js').State} State
 * @typedef {import('./console_api.js').Panel} Panel
 */

const QUERIED_ROWS = 500;
const OWN_FLOW = 'the flow that it has';

/**
 * Copies by way of the selection, since a page on a plain-HTTP host has no `navigator.clipboard`.
 * @param {HTMLElement} element
 */
function copyText(element) {
  getSelection()?.selectAllChildren(element);
  if (!document.execCommand('copy')) throw new Error('The browser would not copy it. It is selected, so press Ctrl-C.');
}

/**
 * @param {Record<string, string>} info the ready line
 * @returns {Panel}
 */
export function connectionPanel(info) {
  const rows = Object.entries(info).map(([name, value]) => {
    const code = el('code', {}, value);
    return [name, code, actionButton('Copy', async () => (copyText(code), `Copied ${name}.`), { ariaLabel: `Copy ${name}` })];
  });
  return { element: el('div', {}, table([], rows)) };
}

/**
 * Starts the sender with changed settings, stopping it first if it runs.
 * @param {Record<string, unknown>} changes
 */
export async function startSender(changes) {
  /** @type {State} */
  const { sender } = await read('state');
  await runStep({ [sender?.running.length ? 'restart' : 'start']: changes });
  return sender?.running.length ? 'Restarted the sender.' : 'Started the sender.';
}

/** @param {State['sender']} sender */
function senderStatus(sender) {
  if (!sender) return el('p', 'lead', 'The built-in sender has not been started. To use a consumer of your own, give it the details under Connection.');
  if (sender.running.length === 0) return el('p', {}, chip('warning', 'stopped'), ' It keeps its saved positions for the next start.');
  return sender.running.flatMap((settings) => [
    el('p', {}, chip('note', 'running'), ' with these settings:'),
    el('dl', {}, Object.entries({ ...settings, flow: sender.flow }).flatMap(([key, value]) => [el('dt', {}, key), el('dd', {}, typeof value === 'string' ? value : JSON.stringify(value))])),
  ]);
}

/** @returns {Panel} */
export function senderPanel() {
  /** @type {Record<string, Record<string, string>>} */
  let sources = {};
  let followed = '';
  const source = el('select');
  const flow = el('select');
  const status = view(senderStatus);
  const actions = {
    Start: () => startSender({ ...sources[source.value], flow: flow.value === OWN_FLOW ? undefined : flow.value }),
    Stop: () => runStep({ stop: {} }).then(() => 'The sender has stopped.'),
    Kill: () => runStep({ kill: {} }).then(() => 'The sender was killed.'),
  };
  return {
    element: el('div', {}, form([Object.assign(labelled('Subscription or channel', source), { className: 'wide' }), labelled('Flow', flow)], actions), status.element),
    update({ channels, flows, sender }) {
      sources = {};
      for (const { topic, type, managed } of channels) {
        for (const { name } of managed) sources[name] = { eventType: type, subscriptionModel: 'salesforce-managed', managedSubscriptionName: name };
        sources[topic] = { eventType: type, channelName: topic };
      }
      offer(source, Object.keys(sources), channels.flatMap(({ managed }) => managed)[0]?.name);
      const hasOwnFlow = sender && typeof sender.flow !== 'string';
      offer(flow, hasOwnFlow ? [OWN_FLOW, ...flows] : flows, 'customer-master');
      status.show(sender);

      // The choices follow whoever last started the sender, and are otherwise the reader's.
      const [settings] = sender?.running ?? [];
      const runs = settings?.managedSubscriptionName ?? settings?.channelName;
      if (!settings || followed === (followed = JSON.stringify([runs, sender?.flow]))) return;
      if (runs in sources) source.value = runs;
      flow.value = hasOwnFlow ? OWN_FLOW : String(sender?.flow);
    },
  };
}

/**
 * A row's values by their paths, such as "Account.Name". A list of children stays whole.
 * @param {Record<string, any>} record
 * @returns {[string, any][]}
 */
function columnsOf(record, prefix = '') {
  return Object.entries(record).flatMap(([name, value]) => {
    const hasFields = value && Object.getPrototypeOf(value) === Object.prototype && !Array.isArray(value.records);
    return name === 'attributes' ? [] : hasFields ? columnsOf(value, `${prefix}${name}.`) : [[prefix + name, value]];
  });
}

/**
 * @param {{totalSize: number, records: Record<string, unknown>[]}} result
 * @returns {HTMLElement[]}
 */
function resultTable({ totalSize, records }) {
  const rows = records.map((record) => new Map(columnsOf(record)));
  const paths = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  const columns = paths.filter((path) => !paths.some((other) => other.startsWith(`${path}.`)));
  /** @param {any} value */
  const cellOf = (value) => (value == null ? el('small', {}, 'null') : value.records ? resultTable(value) : typeof value === 'string' ? value : JSON.stringify(value));
  const cut = rows.length > 0 && rows.length < totalSize ? `; the first ${rows.length} are shown` : '';
  return [el('small', {}, counted(totalSize, 'row') + cut), table(columns, rows.map((row) => columns.map((column) => cellOf(row.get(column)))), '')];
}

/** @returns {Panel} */
export function queryPanel() {
  const soql = el('textarea', { value: 'SELECT Id, Name, Phone FROM Account LIMIT 200', rows: 2, spellcheck: false });
  const place = el('div', 'result');
  async function run() {
    const showError = (/** @type {Error} */ { message }) => el('pre', { className: 'refusal', role: 'alert' }, message);
    fill(place, await read('query', { q: soql.value, limit: String(QUERIED_ROWS) }).then(resultTable, showError));
  }
  return { element: el('div', {}, form([labelled('Query', soql)], { Run: run }), place) };
}

/** @returns {Panel} */
export function publishPanel() {
  /** @type {State['objects']} */
  let objects = [];
  let suggestedFor = '';
  const channel = el('select', { onchange: suggest });
  const count = el('input', { type: 'number', min: '1', value: '1' });
  const content = el('textarea', { rows: 5, spellcheck: false });
  const generic = () => channel.value.startsWith('/u/');

  function suggest() {
    if (suggestedFor === (suggestedFor = channel.value)) return;
    const fields = objects.find(({ name }) => channel.value === `/event/${name}`)?.fields ?? [];
    const sample = fields.filter((f) => !f.readOnly).map((f) => [f.name, f.type === 'text' ? 'A-${n}' : null]);
    content.value = generic() ? 'Note ${n}' : JSON.stringify(Object.fromEntries(sample), null, 2);
  }
  function typedFields() {
    try {
      return JSON.parse(content.value);
    } catch (error) {
      throw new Error(`The fields must be JSON. ${/** @type {Error} */ (error).message}`, { cause: error });
    }
  }
  async function publish() {
    const body = generic() ? { payload: content.value } : { fields: typedFields() };
    const { replayIds } = await runStep({ publish: { channel: channel.value, count: count.valueAsNumber, ...body } });
    return `Published ${counted(replayIds.length, 'event')}, up to replay ID ${replayIds.at(-1)}.`;
  }
  return {
    element: el('div', {}, form([labelled('Channel', channel), labelled('How many', count), labelled('Fields or payload', content)], { Publish: publish })),
    update(state) {
      objects = state.objects;
      offer(channel, state.channels.map(({ topic }) => topic).filter((topic) => /^\/u\/|__e$/.test(topic)));
      suggest();
    },
  };
}

/** @param {import('./console_api.js').Fault} fault */
function faultCells({ fault, point, effect, text, usesLeft, holds }) {
  const heal = () => runStep({ heal: { fault, release: true } }).then(() => `Healed fault ${fault}.`);
  return [
    fault,
    el('code', {}, point),
    [text ? `${effect}, ${text} ` : `${effect} `, holds > 0 && chip('warning', `holds ${counted(holds, 'call')}`)],
    usesLeft ?? 'no limit',
    actionButton('Heal', heal, { ariaLabel: `Heal fault ${fault}` }),
  ];
}

/** @returns {Panel} */
export function troublePanel() {
  /** @type {Record<string, object>} */
  const effects = Object.fromEntries([
    ...[500, 503, 400].map((status) => [`reply ${status}`, { reply: { status } }]),
    ...['close', 'reset', 'rst-stream', 'goaway', 'refuse'].map((cut) => [`cut ${cut}`, { cut }]),
    ['silence', { silence: true }],
    ['delay 10s', { delay: '10s' }],
  ]);
  const duration = el('input', { value: '73h' });
  const point = el('select');
  const effect = el('select');
  const times = offer(el('select'), ['1', '3', 'always']);
  const armed = view((/** @type {State['faults']} */ faults) => table(['Fault', 'Point', 'Effect', 'Uses left', ''], faults.map(faultCells), 'No fault is armed.'));
  function arm() {
    const what = effects[effect.value] ?? { error: effect.value.replace('error ', '') };
    return runStep({ fault: { at: point.value, ...what, times: Number(times.value) || times.value } }).then(() => 'Armed the fault.');
  }
  return {
    element: el(
      'div',
      {},
      form([labelled('Move the calendar by', duration)], {
        Advance: () => runStep({ advance: duration.value }).then(() => `Moved on by ${duration.value}.`),
        'Expire sessions': () => runStep({ expire: 'sessions' }).then(() => 'Every session has expired.'),
        'Move the org': () => runStep({ move: {} }).then(() => 'The org has moved.'),
      }),
      form([labelled('Fault point', point), labelled('Effect', effect), labelled('Times', times)], {
        Arm: arm,
        'Heal all': () => runStep({ heal: { release: true } }).then(() => 'Healed every fault.'),
      }),
      armed.element,
    ),
    update({ faultPoints, errors, faults }) {
      offer(point, faultPoints, 'target');
      offer(effect, [...Object.keys(effects), ...errors.map((error) => `error ${error}`)]);
      armed.show(faults);
    },
  };
}
