// The console's left side: things to do. Every button is one step of a scenario.
import { attempt, runStep } from './console_api.js';
import { counted, el, fill, table } from './dom.js';

/** @typedef {import('./console_api.js').State} State */

/**
 * @param {string} name
 * @param {HTMLElement} control
 */
const labelled = (name, control) => el('label', {}, name, Object.assign(control, { ariaLabel: name }));

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} choices
 * @param {string} [preferred]
 */
function offer(select, choices, preferred = select.value) {
  fill(select, choices.map((choice) => el('option', { selected: choice === preferred }, choice)));
  return select;
}

/**
 * A form whose first button is the one that Enter presses.
 * @param {HTMLElement[]} controls
 * @param {Record<string, () => Promise<string | void>>} actions by the button's text
 */
function form(controls, actions) {
  const buttons = Object.entries(actions).map(([text, action], i) =>
    el('button', { className: i ? '' : 'primary', onclick: () => attempt(action) }, text),
  );
  return el('form', { onsubmit: (event) => event.preventDefault() }, controls, buttons);
}

/**
 * Keeps a step from reading `${` as a placeholder.
 * @param {string} text
 */
const literal = (text) => text.split('${').join('$${');

/** @param {unknown} value */
const cellText = (value) =>
  value === null ? el('small', {}, 'null') : typeof value === 'object' ? JSON.stringify(value) : String(value);

/** @param {Record<string, string>} info the ready line */
export function connectionPanel(info) {
  const rows = Object.entries(info).map(([name, value]) => {
    const copy = () => attempt(() => navigator.clipboard.writeText(value).then(() => `Copied ${name}.`));
    return [name, el('code', {}, value), el('button', { onclick: copy, ariaLabel: `Copy ${name}` }, 'Copy')];
  });
  return el('div', {}, table([], rows));
}

/** @param {State} state */
export function recordsPanel({ objects }) {
  const names = objects.filter((object) => !object.event).map((object) => object.name);
  const object = offer(el('select', { onchange: () => (offerFields(), attempt(list)) }), names, 'Account');
  const field = el('select', { onchange: () => attempt(list) });
  const fresh = el('input', { placeholder: 'Elbtal Baustoffhandel' });
  const place = el('div');
  const fields = () => objects.find(({ name }) => name === object.value)?.fields ?? [];
  const titleField = () => ['Name', 'LastName', 'Subject'].find((title) => fields().some((f) => f.name === title && !f.readOnly)) ?? 'Id';

  /** @param {Record<string, any>} record */
  function rowOf(record) {
    const input = el('input', { value: record[field.value] ?? '', placeholder: 'null', ariaLabel: `${field.value} of ${record[titleField()]}` });
    /** @param {string | null} value */
    const save = (value) =>
      attempt(async () => {
        await runStep({ update: { record: record.Id, fields: { [field.value]: value && literal(value) } } });
        input.value = value ?? '';
        return `${value === null ? 'Cleared' : 'Saved'} ${field.value}.`;
      });
    input.onkeydown = (event) => void (event.key === 'Enter' && save(input.value));
    const buttons = [el('button', { onclick: () => save(input.value) }, 'Save'), ' ', el('button', { onclick: () => save(null) }, 'Clear')];
    return [[record[titleField()], el('small', 'under', record.Id)], input, buttons];
  }

  async function list() {
    const columns = [...new Set(['Id', titleField(), field.value])].filter(Boolean);
    const { records } = await runStep({ query: { soql: `SELECT ${columns} FROM ${object.value} ORDER BY Id DESC LIMIT 50` } });
    fill(place, table(['Newest records', field.value, ''], records.map(rowOf), `No ${object.value} records yet.`));
  }

  function offerFields() {
    offer(field, fields().filter((f) => !f.readOnly).map((f) => f.name), 'Phone');
  }

  async function create() {
    await runStep({ create: { object: object.value, fields: { [titleField()]: literal(fresh.value || fresh.placeholder) } } });
    fresh.value = '';
    await list();
    return `Created the ${object.value}.`;
  }

  offerFields();
  const controls = [labelled('Object', object), labelled('Field to edit', field), labelled('Name of a new record', fresh)];
  return { element: el('div', {}, form(controls, { Create: create }), place), list };
}

/** @param {State} state */
export function senderPanel({ channels }) {
  /** @type {Record<string, Record<string, string>>} */
  const sources = {};
  for (const { topic, type, managed } of channels) {
    for (const { name } of managed) {
      sources[name] = { eventType: type, subscriptionModel: 'salesforce-managed', managedSubscriptionName: name };
    }
    sources[topic] = { eventType: type, channelName: topic };
  }
  const source = offer(el('select'), Object.keys(sources), channels.flatMap((channel) => channel.managed)[0]?.name);
  const flow = offer(el('select'), ['customer-master', 'forward']);
  const actions = {
    Start: () => runStep({ start: { ...sources[source.value], flow: flow.value } }).then(() => 'The sender is running.'),
    Stop: () => runStep({ stop: {} }).then(() => 'The sender has stopped.'),
    Kill: () => runStep({ kill: {} }).then(() => 'The sender was killed.'),
  };
  return el(
    'div',
    {},
    form([labelled('Subscription or channel', source), labelled('Flow', flow)], actions),
    el('p', 'lead', 'Runs the built-in sender against this org and its mock target. To use a consumer of your own, give it the details under Connection.'),
  );
}

export function queryPanel() {
  const soql = el('textarea', { value: 'SELECT Id, Name, Phone FROM Account LIMIT 200', rows: 2, spellcheck: false });
  const place = el('div');
  async function run() {
    /** @type {{totalSize: number, records: Record<string, unknown>[]}} */
    const { totalSize, records } = await runStep({ query: { soql: literal(soql.value) } });
    const columns = Object.keys(records[0] ?? {}).filter((column) => column !== 'attributes');
    const rows = records.slice(0, 500).map((record) => columns.map((column) => cellText(record[column])));
    const cut = rows.length < records.length ? `; the first ${rows.length} are shown` : '';
    fill(place, el('small', {}, counted(totalSize, 'row') + cut), table(columns, rows, ''));
  }
  return el('div', {}, form([labelled('SOQL', soql)], { Run: run }), place);
}

/** @param {State} state */
export function publishPanel({ channels, objects }) {
  const topics = channels.map(({ topic }) => topic).filter((topic) => /^\/u\/|__e$/.test(topic));
  const channel = offer(el('select', { onchange: suggest }), topics);
  const count = el('input', { type: 'number', min: '1', value: '1' });
  const content = el('textarea', { rows: 5, spellcheck: false });
  const generic = () => channel.value.startsWith('/u/');

  function suggest() {
    const fields = objects.find(({ name }) => channel.value === `/event/${name}`)?.fields ?? [];
    const sample = fields.filter((f) => !f.readOnly).map((f) => [f.name, f.type === 'text' ? 'A-${n}' : null]);
    content.value = generic() ? 'Note ${n}' : JSON.stringify(Object.fromEntries(sample), null, 2);
  }
  async function publish() {
    const body = generic() ? { payload: content.value } : { fields: JSON.parse(content.value) };
    const { replayIds } = await runStep({ publish: { channel: channel.value, count: count.valueAsNumber, ...body } });
    return `Published ${counted(replayIds.length, 'event')}, up to replay ID ${replayIds.at(-1)}.`;
  }
  suggest();
  return el('div', {}, form([labelled('Channel', channel), labelled('How many', count), labelled('Fields or payload', content)], { Publish: publish }));
}

/** @param {State} state */
export function troublePanel({ faultPoints, errors }) {
  /** @type {Record<string, object>} */
  const effects = Object.fromEntries([
    ...[500, 503, 400].map((status) => [`reply ${status}`, { reply: { status } }]),
    ...['close', 'reset', 'rst-stream', 'goaway', 'refuse'].map((cut) => [`cut ${cut}`, { cut }]),
    ['silence', { silence: true }],
    ['delay 10s', { delay: '10s' }],
    ...errors.map((error) => [`error ${error}`, { error }]),
  ]);
  const duration = el('input', { value: '73h' });
  const point = offer(el('select'), faultPoints, 'target');
  const effect = offer(el('select'), Object.keys(effects));
  const times = offer(el('select'), ['1', '3', 'always']);
  return el(
    'div',
    {},
    form([labelled('Fault point', point), labelled('Effect', effect), labelled('Times', times)], {
      Arm: () => runStep({ fault: { at: point.value, ...effects[effect.value], times: Number(times.value) || times.value } }).then(() => 'The fault is armed.'),
      'Heal all': () => runStep({ heal: {} }).then(() => 'No fault is armed.'),
    }),
    form([labelled('Move the calendar by', duration)], {
      Advance: () => runStep({ advance: duration.value }).then(() => `Moved on by ${duration.value}.`),
      'Expire sessions': () => runStep({ expire: 'sessions' }).then(() => 'Every session has expired.'),
      'Move the org': () => runStep({ move: {} }).then(() => 'The org has moved.'),
    }),
  );
}
