// `orgsim import` finds a message however it was wrapped or printed, masks it, and says what it passed over.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

import { orgsim, scratch } from './support.js';

/** Imports a text and runs the scenario. Gives what import `said`, the `scenario`, and the target's `bodies`. */
async function imported(t, text, args = ['--no-mask']) {
  const cwd = scratch(t, { 'a.log': text });
  const { status, stdout, stderr } = await orgsim(['import', 'a.log', '--out', 'a.yaml', ...args], { cwd });
  assert.equal(status, 0, stderr);
  const run = await orgsim(['run', 'a.yaml', '--report', '.'], { cwd });
  assert.equal(run.status, 0, run.stdout + run.stderr);
  const read = (name) => fs.readFileSync(path.join(cwd, name), 'utf8');
  const calls = read('journals/a.jsonl').trim().split('\n').map(JSON.parse).filter((entry) => entry.kind === 'call');
  return { said: stdout + stderr, scenario: read('a.yaml'), bodies: calls.map(({ body }) => (body[0] === '<' ? body : JSON.parse(body))) };
}

const ID = '0015g00000AbCdEAAV';
const header = { entityName: 'Account', recordIds: [ID], changeType: 'UPDATE', commitTimestamp: 1767607200000, changedFields: ['Phone', 'NumberOfEmployees'] };
const fields = { Phone: '+49 30, ext. 1', NumberOfEmployees: 12 };
const changed = (more, values = fields) => ({ ChangeEventHeader: { ...header, ...more }, ...values });
const message = { channel: '/data/AccountChangeEvent', data: { payload: changed(), event: { replayId: 77 } } };
const json = JSON.stringify;
const base64 = (bytes) => Buffer.from(bytes).toString('base64');
const javaMessage = `{data={payload={Phone=+49 30, ext. 1, NumberOfEmployees=12, ChangeEventHeader={entityName=Account, changeType=UPDATE, changeOrigin=, changedFields=[Phone, NumberOfEmployees], commitTimestamp=1767607200000, recordIds=[${ID}]}}, event={replayId=77}}, channel=/data/AccountChangeEvent}`;
const literal = `{'replayId': 77, 'payload': {'ChangeEventHeader': {'entityName': 'Account', 'recordIds': ['${ID}'], 'changeType': 'UPDATE', 'commitTimestamp': 1767607200000, 'changedFields': ['Phone', 'NumberOfEmployees'], 'nulledFields': []}, 'Name': None, 'Phone': '+49 30, ext. 1', 'NumberOfEmployees': 12}}`;

const forms = {
  'a cloud event bus': json({ 'detail-type': 'AccountChangeEvent', detail: { payload: changed(), id: 'e1', replayId: 77 } }),
  'a queue behind a notification service': json({ Records: [{ body: json({ Type: 'Notification', Message: json(message) }) }] }),
  'base64 in a push message': json({ message: { data: base64(json(message)), messageId: '1' } }),
  'gzip in base64': json({ awslogs: { data: base64(gzipSync(json({ logEvents: [{ message: `got ${json(message)}` }] }))) } }),
  'a line of base64': base64(json(message)),
  "a broker's record with headers": json({ topic: 'crm.accounts', offset: 4, headers: { replay_id: '77' }, payload: json(changed()) }),
  'a JSON log line': json({ level: 'info', channel: 'app', msg: `Received ${json(message)} in 3 ms` }),
  'a key=value log line': `level=info msg=${json(json(message))} worker=2`,
  'a log line that is escaped twice': `INFO ${json(json(json(message)))}`,
  'a CSV export of a log': `time,message\n10:00,"${json(message, null, 1).replaceAll('"', '""')}"\n`,
  'a coloured log line': `\x1b[32mINFO\x1b[0m [main] {worker 1} ${json(message).replace('77', '\x1b[33m77\x1b[39m')}`,
  "Docker's log of indented JSON": json(message, null, 1).split('\n').map((line) => json({ log: `${line}\n`, stream: 'stdout' })).join('\n'),
  "Docker's log of a long line": [json(message).slice(0, 50), `${json(message).slice(50)}\n`].map((log) => json({ log, stream: 'stdout' })).join('\n'),
  "Kubernetes' log of a long line": `2026-01-05T10:00:00Z stdout P ${json(message).slice(0, 50)}\n2026-01-05T10:00:00Z stdout F ${json(message).slice(50)}\n`,
  "Compose's log of indented JSON": json(message, null, 1).replace(/^/gm, 'crm-sync-1  | '),
  'a form in an access log': `POST /hook?${new URLSearchParams({ body: json(message), v: 2 })} 200`,
  'a line of a web page': `Body: ${json(message).replaceAll('"', '&quot;')}`,
  'a column in hexadecimal': json({ id: '7b22c0de', body: Buffer.from(json(message)).toString('hex') }),
  "Node.js's Buffer": json({ value: Buffer.from(json(message)) }),
  'JSON inside XML': `<entry><level>INFO</level><text>${json(message).replaceAll('"', '&quot;')}</text></entry>`,
  "Java's map": `10:00:01 [pool-1] DEBUG got [${javaMessage}]`,
  "Java's map over several lines": `Message\n{\n  payload=${javaMessage}\n  mediaType=*/*; charset=UTF-8\n}`,
  "Go's map": `map[payload:map[ChangeEventHeader:map[changeType:UPDATE changedFields:[Phone NumberOfEmployees] commitTimestamp:1.7676072e+12 entityName:Account recordIds:[${ID}]] NumberOfEmployees:12 Phone:+49 30, ext. 1] replayId:77]`,
  "Python's dict": literal,
  "Ruby's hash": literal.replaceAll("': ", "'=>").replace('None', 'nil'),
  "Node.js's object": literal.replace(/'(\w+)':/g, '\n  $1:').replace('None', 'null').replace('77', '<Buffer 00 00 00 00 00 00 00 4d>'),
  "Avro's unions": json({ replayId: 'AAAAAAAAAE0=', payload: changed({ nulledFields: [] }, { Name: null, Phone: { string: fields.Phone }, NumberOfEmployees: { int: 12 } }) }),
  'lists as text': json({ replayId: 77, payload: changed({ recordIds: ID, changedFields: '[Phone, NumberOfEmployees]' }) }),
  'lists as bitmaps': json({ replayId: 77, payload: changed({ changedFields: ['0x0C'], nulledFields: [] }, { Name: null, ...fields }) }),
  'a time in seconds': json({ replayId: 77, payload: changed({ commitTimestamp: 1767607200 }) }),
  'a time in microseconds': json({ replayId: 77, payload: changed({ commitTimestamp: 1767607200000000 }) }),
  'a time as text': json({ replayId: 77, payload: changed({ commitTimestamp: '2026-01-05T10:00:00Z' }) }),
};

for (const [name, text] of Object.entries(forms))
  test(`a change event is found in ${name}`, async (t) => {
    const { bodies } = await imported(t, text);
    const [{ ChangeEventHeader: got, ...values }] = bodies.map((body) => body.data.payload);
    assert.deepEqual([bodies.length, Number(bodies[0].data.event.replayId), values], [1, 77, fields]);
    assert.deepEqual(Object.keys(header).map((key) => got[key]), Object.values(header));
  });

test('it counts what it took, and names what it passed over or made up', async (t) => {
  const note = (replayId, text) => json({ channel: '/event/Note__e', data: { event: { replayId }, payload: { Text__c: text } } });
  const lines = [
    'Starting up',
    note(5, 'first'),
    note(undefined, 'second'),
    note(5, 'first'),
    note(8, 'cut short').slice(0, -8),
    note(9, 'third'),
    json({ status: 'healthy' }),
    json({ event: { payload: 'AgQGCAoMDv8BAgQGCAoMDv8BAgQG' }, replayId: 'AAAAAAAAAAo=' }),
    "{ replayId: 11, channel: '/event/Note__e', payload: [Object] }",
  ];
  const { said, bodies } = await imported(t, lines.join('\n'));
  assert.deepEqual(bodies.map(({ data }) => `${data.event.replayId} ${data.payload.Text__c}`), ['5 first', '6 second', '9 third']);
  assert.deepEqual(said.trim().split('\n'), [
    'Wrote a.yaml from 3 messages. Run it with: orgsim run a.yaml',
    'Passed over a line of other text: a.log:1',
    'Passed over a value that is cut short or damaged, except for whole payloads in it: a.log:5',
    'Passed over a value with no message in it: a.log:7',
    "Passed over a payload that is not decoded, such as Avro's bytes: a.log:8",
    'Passed over a message whose payload the logger did not print: a.log:9',
    'Passed over a repeat of another message: a.log:4',
    'Made up a replay ID, as no valid one was captured: a.log:3',
  ]);
});

test('a message that cannot be read is named, though it shares a value with one that can', async (t) => {
  const lines = [
    json({ good: message, failed: [{ replayId: 78, body: base64([0, 255]) }] }),
    json({ good: { ...message, data: { payload: changed({ commitNumber: 2 }), event: { replayId: 79 } } }, yaml: 'ChangeEventHeader:\n  entityName: Account' }),
  ];
  const { said } = await imported(t, lines.join('\n'));
  assert.match(said, /from 2 messages.*\nPassed over 1 of a list's 1 elements.*: a\.log:1\nPassed over a text with a part of a message: a\.log:2\n$/);
});

test("the mask names a printed map's key that may be a piece of text", async (t) => {
  const { said } = await imported(t, javaMessage.replace('ext. 1', 'Roth=private'), []);
  assert.match(said, /Left Roth unmasked as a field's name.*: a\.log:1\n/);
});

test('a platform event takes its name from its envelope, its line or --channel', async (t) => {
  const payload = { CreatedDate: 1767607200, Username: 'a@example.com' };
  const named = [
    [json({ channel: '/event/LoginEventStream', data: { payload, event: { replayId: 7 } } }), '/event/LoginEventStream'],
    [json({ 'detail-type': 'BatchApexErrorEvent', detail: { payload } }), '/event/BatchApexErrorEvent'],
    [`/event/Visit__e - Parsed event: ${json({ replayId: 7, payload })}`, '/event/Visit__e'],
    [json({ ...payload, Page__c: 'home' }), '/event/Visit__e', '--channel', '/event/Visit__e'],
    [json({ ...payload, Page__c: 'home' }), '/event/Imported__e'],
  ];
  for (const [text, topic, ...args] of named) {
    const [{ channel, data }] = (await imported(t, text, ['--no-mask', ...args])).bodies;
    assert.deepEqual([channel, data.payload.Username, data.payload.CreatedDate], [topic, 'a@example.com', '2026-01-05T10:00:00.000Z']);
  }
});

test('a self-closing XML root does not swallow the message after it', async (t) => {
  const xml = '<m><channel>/event/Order__e</channel><data><event><replayId>7</replayId></event><payload><Ref__c>A-1</Ref__c></payload></data></m>';
  const { said, bodies } = await imported(t, `<?xml version="1.0"?><m a=">"/>\n${xml}`);
  assert.match(bodies.join(), /<Ref__c>A-1</);
  assert.match(said, /no message in it: a\.log:1\n/);
});

test('the mask leaves only what is known to be harmless', async (t) => {
  const origin = 'com/salesforce/api/rest/59.0';
  const event = (replayId, changeOrigin, Blocked__c) => ({
    id: `secret-id-${replayId}`,
    replayId,
    payload: changed(
      { changeOrigin, transactionKey: 'secret key', changedFields: ['Blocked__c'] },
      { Blocked__c, Extra__c: { secretKey: ['secret'] } },
    ),
  });
  const capture = (first) => [event(1, `${origin};client=secret@example.com`, first), event(2, 'secret', !first), event(3, origin, first)].map((each) => json(each)).join('\n');
  const [ticked, unticked] = [await imported(t, capture(true), []), await imported(t, capture(false), [])];
  assert.doesNotMatch(ticked.scenario, /secret/);
  assert.equal(ticked.scenario, unticked.scenario);
  const payloads = ticked.bodies.map((body) => body.data.payload);
  assert.deepEqual(payloads.map((payload) => payload.Blocked__c), [false, true, false]);
  assert.match(payloads.map((payload) => payload.ChangeEventHeader.changeOrigin).join(' '), /^com\S+59\.0;client=text\d+ text\d+ com\S+59\.0$/);
});

test('what the org cannot carry is named, and the rest still runs', async (t) => {
  const listed = ['Name.FirstName', 'Name.LastName', 'BillingAddress.City', 'BillingAddress.Planet', 'Score__c'];
  const values = { Id: ID, Name: { FirstName: 'A', LastName: 'B' }, BillingAddress: { City: 'Kiel', Planet: 'Earth' } };
  const { said, bodies } = await imported(t, json(changed({ recordIds: undefined, changedFields: listed }, values)));
  const { recordIds, changedFields } = bodies[0].data.payload.ChangeEventHeader;
  assert.deepEqual([recordIds, changedFields.sort()], [[ID], ['BillingAddress.City', 'Name', 'Score__c']]);
  assert.match(said, /Left out Id, .*\nWrote Name as JSON text, .*\nLeft out BillingAddress\.Planet, /);
});
