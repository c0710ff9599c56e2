// The console's Records tab: an object's newest records, and a form with an editor for each type of field.
import { actionButton, form, read, runStep, say, shownOrg, view } from './console_api.js';
import { el, fill, labelled, offer, table } from './dom.js';

/**
 * @typedef {import('./console_api.js').Field} Field
 * @typedef {import('./console_api.js').OrgObject} OrgObject
 * @typedef {Record<string, any>} Row
 * @typedef {{control: HTMLElement, get: () => string | boolean, set: (value: any) => void}} Editor
 */

const LISTED_RECORDS = 50;

/**
 * Keeps a step from reading `${` as a placeholder.
 * @param {string} text
 */
const literal = (text) => text.split('${').join('$${');

/** @param {unknown} value */
const textOf = (value) => (value == null ? '' : typeof value === 'string' ? value : JSON.stringify(value));

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} control
 * @returns {Editor}
 */
const textEditor = (control) => ({ control, get: () => control.value, set: (value) => (control.value = textOf(value)) });

/**
 * The org gives times in UTC with a zone, and a browser's control has none.
 * @param {'datetime-local' | 'time'} type
 * @returns {Editor}
 */
function timeEditor(type) {
  const control = el('input', { type, step: '1', title: 'UTC' });
  const withSeconds = () => control.value.replace(/(^|T)\d\d:\d\d$/, '$&:00');
  return { control, get: () => control.value && `${withSeconds()}Z`, set: (value) => (control.value = textOf(value).replace(/\.\d+(Z|\+0000)$/, '')) };
}

/**
 * A record may hold a value that its picklist does not list.
 * @param {Field} field
 * @returns {Editor}
 */
function picklistEditor({ type, values = [] }) {
  const multiple = type === 'multiPicklist';
  const control = el('select', { multiple });
  return {
    control,
    get: () => [...control.selectedOptions].map(({ value }) => value).join(';'),
    set(value) {
      const held = multiple ? textOf(value).split(';').filter(Boolean) : [textOf(value)];
      const choices = new Set([...(multiple ? [] : ['']), ...values, ...held]);
      fill(control, [...choices].map((choice) => el('option', { value: choice, selected: held.includes(choice) }, choice)));
    },
  };
}

/**
 * @param {Field} field
 * @param {unknown} value which it holds now
 * @returns {Editor}
 */
function editorFor(field, value) {
  if (field.values) return picklistEditor(field);
  if (field.type === 'dateTime' || field.type === 'time') return timeEditor(field.type === 'time' ? 'time' : 'datetime-local');
  if (field.type === 'checkbox') {
    const control = el('input', { type: 'checkbox' });
    return { control, get: () => control.checked, set: (checked) => (control.checked = Boolean(checked)) };
  }
  if (['textArea', 'longText', 'richText'].includes(field.type) || /[\r\n]/.test(textOf(value))) return textEditor(el('textarea', { rows: 2 }));
  const isNumber = ['number', 'integer', 'currency', 'percent'].includes(field.type);
  const type = { date: 'date', email: 'email', phone: 'tel', url: 'url' }[field.type] ?? 'text';
  return textEditor(el('input', { type, inputMode: isNumber ? 'decimal' : '', placeholder: field.type === 'lookup' ? 'A record ID' : '' }));
}

/**
 * The form for one record. It sends only the fields that the reader has changed, and the others follow the org.
 * @param {OrgObject} object
 * @param {Row} record empty for a new one
 * @param {() => void} close
 */
function recordForm(object, record, close) {
  const fields = object.fields.filter(({ readOnly }) => !readOnly).sort((a, b) => Number(b.required ?? 0) - Number(a.required ?? 0));
  const editors = fields.map((field) => {
    const editor = editorFor(field, record[field.name]);
    editor.set(record[field.name]);
    editor.control.ariaRequired = String(Boolean(field.required));
    return { ...editor, name: field.name, stored: editor.get() };
  });

  /** @param {(fields: Row) => Record<string, unknown>} stepWith */
  async function write(stepWith) {
    const changed = editors.filter(({ get, stored }) => get() !== stored).map((editor) => ({ editor, value: editor.get() }));
    if (record.Id && changed.length === 0) return 'Nothing has changed.';
    const values = changed.map(({ editor, value }) => [editor.name, typeof value === 'string' ? literal(value) || null : value]);
    await runStep(stepWith(Object.fromEntries(values)));
    for (const { editor, value } of changed) editor.stored = value;
    return record.Id ? `Saved ${values.map(([name]) => name).join(', ')}.` : `Created the ${object.name}.`;
  }
  const create = () => write((values) => ({ create: { object: object.name, fields: values } })).then((done) => (close(), done));
  const save = () => write((values) => ({ update: { record: record.Id, fields: values } }));
  const remove = () => runStep({ delete: { record: record.Id } }).then(() => (close(), `Moved the ${object.name} to the recycle bin.`));
  /** @type {Parameters<typeof form>[1]} */
  const actions = record.Id ? { Save: save, ...(object.deletable && { Delete: remove }) } : { Create: create };
  const controls = editors.map(({ name, control }) => labelled(name, control));
  const element = form([el('div', 'fields', controls)], { ...actions, Back: async () => close() });
  element.className = 'record';
  element.lastElementChild?.append(el('small', {}, record.Id ? `${object.name} ${record.Id}. Empty a field to clear it.` : `A new ${object.name}. * is required.`));
  return {
    element,
    id: record.Id,
    focus: () => editors[0]?.control.focus(),
    /** @param {Row} fresh */
    follow(fresh) {
      for (const editor of editors.filter(({ get, stored, control }) => get() === stored && control !== document.activeElement)) {
        editor.set(fresh[editor.name]);
        editor.stored = editor.get();
      }
    },
  };
}

/** @returns {import('./console_api.js').Panel} */
export function recordsPanel() {
  /** @type {OrgObject[]} */
  let objects = [];
  /** @type {ReturnType<typeof recordForm> | undefined} */
  let opened;
  let listedAt = -1;
  let listings = 0;
  const relist = () => list().catch((error) => say('failed', error.message));
  const choice = el('select', { onchange: relist });
  const search = el('input', { type: 'search', oninput: relist });
  const place = offer(el('select', { onchange: relist }), ['Records', 'Recycle bin']);
  const chosenObject = () => /** @type {OrgObject} */ (objects.find(({ name }) => name === choice.value));

  /** @param {string} id */
  async function fetchRecord(id) {
    const columns = new Set(['Id', ...chosenObject().fields.filter(({ readOnly }) => !readOnly).map(({ name }) => name)]);
    return (await read('query', { q: `SELECT ${[...columns]} FROM ${choice.value} WHERE Id = '${id}'` })).records[0];
  }

  /** @param {Row} [record] to be edited, with the fields that its object has as of the last refresh */
  function open(record) {
    opened = record && recordForm(chosenObject(), record, () => open());
    fill(element, opened?.element ?? listing);
    (opened ?? create).focus();
  }

  /** @param {{name: string, id: string, deleted: boolean}} record */
  function rowOf({ name, id, deleted }) {
    const undelete = () => runStep({ undelete: { record: id } }).then(() => `Restored ${name}.`);
    const button = deleted
      ? actionButton('Undelete', undelete, { ariaLabel: `Undelete ${name}` })
      : actionButton('Edit', () => shownOrg.refresh().then(() => fetchRecord(id)).then(open), { ariaLabel: `Edit ${name}` });
    return [name, el('code', {}, id), button];
  }
  const rows = view((/** @type {Parameters<typeof rowOf>[0][]} */ records) => [
    table(['Name', 'ID', ''], records.slice(0, LISTED_RECORDS).map(rowOf), 'There is no such record.'),
    records.length > LISTED_RECORDS && el('p', 'lead', `Only the newest ${LISTED_RECORDS} are shown. Find the others by name.`),
  ]);

  async function list() {
    const turn = ++listings;
    const { nameField, createable, fields } = chosenObject();
    const deleted = place.selectedIndex > 0;
    create.disabled = !createable;
    search.disabled = !nameField;
    const conditions = [
      deleted && (fields.some(({ name }) => name === 'IsDeleted') ? 'IsDeleted = true' : 'Id = null'),
      nameField && search.value && `${nameField} LIKE '%${search.value.replace(/[\\'%_]/g, '\\$&')}%'`,
    ].filter(Boolean);
    const where = conditions.length > 0 ? `WHERE ${conditions.join(' AND ')}` : '';
    const q = `SELECT Id${nameField ? `, ${nameField}` : ''} FROM ${choice.value} ${where} ORDER BY Id DESC LIMIT ${LISTED_RECORDS + 1}`;
    /** @type {{records: Row[]}} */
    const { records } = await read(deleted ? 'queryAll' : 'query', { q });
    if (turn === listings) rows.show(records.map((record) => ({ name: record[nameField ?? 'Id'] ?? record.Id, id: record.Id, deleted })));
  }

  /** @param {ReturnType<typeof recordForm>} shown */
  async function follow(shown) {
    const fresh = await fetchRecord(shown.id);
    if (fresh) return shown.follow(fresh);
    if (opened !== shown) return;
    open();
    say('failed', 'Somebody else has deleted that record.');
  }

  const create = actionButton('New', () => shownOrg.refresh().then(() => open({})), { className: 'primary' });
  const controls = [labelled('Object', choice), labelled('Show', place), labelled('Find by name', search), create];
  const listing = el('div', {}, el('form', { onsubmit: (event) => event.preventDefault() }, controls), rows.element);
  const element = el('div', {}, listing);
  return {
    element,
    async update(state) {
      objects = state.objects.filter(({ event }) => !event);
      offer(choice, objects.map(({ name }) => name), 'Account');
      if (element.hidden || listedAt === state.last) return;
      listedAt = state.last;
      await Promise.all([list(), opened?.id && follow(opened)]);
    },
  };
}
