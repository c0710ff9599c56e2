// What the flawed consumer does to the contents of an event. Some of these changes are flaws, and some are
// mappings that a sound consumer may have.
import { randomUUID } from 'node:crypto';

const HEADER = 'ChangeEventHeader';

/** Changes every value outside the header; undefined removes it. */
const eachValue = (change) => (payload) => ({
  ...JSON.parse(JSON.stringify({ ...payload, [HEADER]: undefined }, (key, value) => (key ? change(value) : value))),
  [HEADER]: payload[HEADER],
});
const eachText = (change) => eachValue((value) => (typeof value === 'string' ? change(value) : value));
const eachNumber = (change) => eachValue((value) => (typeof value === 'number' ? change(value) : value));
/** Changes each date and time, which Pub/Sub gives as a number and CometD as a text, by way of its milliseconds. */
const eachInstant = (change) =>
  eachValue((value) => {
    if (/^\d{4}-\d\d-\d\dT/.test(value)) return change(Date.parse(value));
    return /^-?[1-9]\d{11,12}$/.test(value) && typeof value === 'string' ? change(Number(value)) : value;
  });
const iso = (ms) => new Date(ms).toISOString();
const HOUR_MS = 3_600_000;
const inHeader = (change) => (payload) => ({ ...payload, [HEADER]: payload[HEADER] && { ...payload[HEADER], ...change(payload[HEADER]) } });
const changeType = (pattern, replacement) => inHeader((header) => ({ changeType: header.changeType.replace(pattern, replacement) }));
const dropIf = (test) => (payload) => (test(payload) ? undefined : payload);

const reused = {};
const seen = new Set();
const dropRepeats = (keyOf) => dropIf((payload) => payload[HEADER] && seen.size === seen.add(keyOf(payload[HEADER], payload)).size);

const withoutLists = inHeader(() => ({ changedFields: undefined, nulledFields: undefined }));

const flaws = {
  'transaction-is-a-key': dropRepeats((header) => header.transactionKey),
  'commit-time-is-a-key': dropRepeats((header) => header.commitTimestamp),
  'same-change-is-a-repeat': dropRepeats((header, { Name, Phone }) => `${header.recordIds} ${header.changeType} ${Name} ${Phone}`),
  'record-is-a-key': dropRepeats((header) => String(header.recordIds)),
  'first-record-only': inHeader((header) => ({ recordIds: header.recordIds.slice(0, 1) })),
  'deletes-ignored': dropIf((payload) => payload[HEADER]?.changeType === 'DELETE'),
  'gaps-ignored': dropIf((payload) => payload[HEADER]?.changeType.startsWith('GAP')),
  'undeletes-ignored': dropIf((payload) => payload[HEADER]?.changeType === 'UNDELETE'),
  'overflow-ignored': dropIf((payload) => payload[HEADER]?.changeType === 'GAP_OVERFLOW'),
  'ascii-only': dropIf((payload) => /[^ -~]/.test(JSON.stringify(payload))),
  'small-only': dropIf((payload) => JSON.stringify(payload).length > 2048),
  'read-as-latin-1': eachText((text) => Buffer.from(text).toString('latin1')),
  'emoji-lost': eachText((text) => text.replace(/[\u{10000}-\u{10ffff}]/gu, '?')),
  'text-cut': eachText((text) => text.slice(0, 255)),
  'escaped-for-html': eachText((text) => text.replaceAll('<', '&lt;')),
  'newlines-lost': eachText((text) => text.replaceAll('\n', ' ')),
  'returns-lost': eachText((text) => text.replaceAll('\r\n', '\n')),
  trimmed: eachText((text) => text.trim()),
  'spaces-trimmed': eachText((text) => text.replace(/ +$/, '')),
  'lower-case': eachText((text) => (/^\d{4}-/.test(text) ? text : text.toLowerCase())),
  normalised: eachText((text) => text.normalize('NFC')),
  'digits-as-number': eachText((text) => (/^0\d+$/.test(text) ? Number(text) : text)),
  'null-as-missing': eachText((text) => (text === 'null' ? null : text)),
  'milliseconds-zeroed': eachInstant((ms) => iso(Math.floor(ms / 1000) * 1000)),
  'local-time-as-utc': eachInstant((ms) => iso(ms - 8 * HOUR_MS)),
  'day-in-the-west': (payload) => ({ ...payload, Day__c: iso(new Date(Number(payload.Day__c) || payload.Day__c) - 8 * HOUR_MS).slice(0, 10) }),
  'sign-lost': eachNumber(Math.abs),
  'two-decimals': eachNumber((number) => Number(number.toFixed(2))),
  'zero-as-null': eachNumber((number) => number || null),
  'always-true': eachValue((value) => value === false || value),
  'one-object-reused': (payload) => Object.assign(reused, payload),
  'single-precision': eachNumber(Math.fround),
  'cents-lost': eachNumber(Math.round),
  'falsy-is-missing': eachValue((value) => (value === 0 || value === false ? undefined : value)),
  'clears-lost': (payload) => withoutLists(eachValue((value) => value ?? undefined)(payload)),
  'marker-lost': (payload) => ({ ...payload, Ref__c: undefined }),
  'xml-unescaped': (payload) => flatten(payload).map(([path, value]) => `<${path}>${value}</${path}>`).join(''),
  'sql-unescaped': (payload) => `insert into t values (${flatten(payload).map(([, value]) => `'${value}'`)})`,
  'csv-unquoted': (payload) => flatten(payload).map(([, value]) => value).join(','),
  'json-by-hand': (payload) => `{${flatten(payload).map(([path, value]) => `"${path}":"${value}"`)}}`,
  'type-lost': inHeader(() => ({ changeType: undefined })),
  'delete-as-update': changeType(/^DELETE/, 'UPDATE'),
  'undelete-as-delete': changeType(/^UNDELETE/, 'DELETE'),
  'gap-as-update': changeType('GAP_UPDATE', 'UPDATE'),
  'gap-as-create': changeType('GAP_CREATE', 'CREATE'),
  'gap-as-undelete': changeType('GAP_UNDELETE', 'UNDELETE'),
  'gap-as-delete': changeType(/^GAP_.*/, 'DELETE'),
  'overflow-as-update': changeType('GAP_OVERFLOW', 'UPDATE'),
  'diff-as-value': (payload) => inHeader(() => ({ diffFields: undefined }))(eachValue((value) => value?.diff ?? value)(payload)),
};

const flatten = (value, path) =>
  value instanceof Object ? Object.entries(value).flatMap(([key, each]) => flatten(each, path ? `${path}.${key}` : key)) : [[path, value]];
const toEntity = (character) => `&#${character.codePointAt(0)};`;

let count = 0;
const mappings = {
  // With an ID, a counter and a time of its own, which differ between any two messages.
  enveloped: (payload) => ({ id: randomUUID(), n: ++count, at: new Date().toISOString(), body: JSON.stringify(payload) }),
  'few-fields': ({ [HEADER]: header, Name, Ref__c, Phone }) => ({
    op: header && ['CREATE', 'UPDATE', 'DELETE', 'UNDELETE'].indexOf(header.changeType),
    ids: header?.recordIds,
    tx: header?.transactionKey,
    label: Name ?? Ref__c,
    tel: header?.changedFields?.includes('Phone') ? (Phone ?? '') : Phone,
  }),
  'with-offset': eachInstant((ms) => iso(ms + 5.5 * HOUR_MS).replace('Z', '000+05:30')),
  'epoch-seconds': eachInstant((ms) => Math.floor(ms / 1000)),
  'local-time': eachInstant((ms) => iso(ms + 2 * HOUR_MS).slice(0, -1).replace('T', ' ')),
  'day-only': eachInstant((ms) => iso(ms + 2 * HOUR_MS).slice(0, 10)),
  'decimal-comma': eachNumber((number) => number.toLocaleString('de', { useGrouping: false, maximumFractionDigits: 9 })),
  'upper-case': eachText((text) => text.toUpperCase()),
  // A gap needs no sign where the target reads the record after any change.
  'ids-only': ({ [HEADER]: header, Ref__c }) => ({
    op: header?.changeType.endsWith('DELETE') && !header.changeType.endsWith('UNDELETE') ? 'remove' : 'read',
    ids: header?.recordIds ?? Ref__c,
    tx: header?.transactionKey,
  }),
  'undelete-as-create': changeType(/^UNDELETE/, 'CREATE'),
  xml: (payload) => flatten(payload).map(([path, value]) => `<f n="${path}">${String(value).replace(/[^ -~]|[<&]/gu, toEntity)}</f>`).join(''),
  sql: (payload) => `update t set ${flatten(payload).map(([path, value]) => `"${path}" = '${String(value).replaceAll("'", "''")}'`)}`,
  base64: (payload) => ({ messages: [{ data: Buffer.from(JSON.stringify(payload)).toString('base64') }] }),
  'ids-in-a-form': (payload) => String(new URLSearchParams({ ...payload, ...payload[HEADER] })),
  'ids-on-lines': inHeader((header) => ({ recordIds: header.recordIds.join('\n') })),
  form: (payload) => String(new URLSearchParams(flatten(payload))),
  csv: (payload) => flatten(payload).map((cells) => cells.map((cell) => `"${String(cell).replaceAll('"', '""')}"`)).join(','),
};

/** Applies the flaws and mappings that are named. Returns undefined for an event that is dropped. */
export function reshape(event, names) {
  const changes = names.map((name) => flaws[name] ?? mappings[name]).filter(Boolean);
  if (changes.length === 0) return event;
  return changes.reduce((payload, change) => payload && change(payload), event.payload ?? event);
}
