// `orgsim import`: what it writes runs, and gives the captured messages again.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { orgsim, scratch } from './support.js';

/** Runs a scenario file, and gives the messages that its sender took in. */
async function messagesOf(cwd, name) {
  const run = await orgsim(['run', `${name}.yaml`, '--report', `${name}-report`], { cwd });
  assert.equal(run.status, 0, run.stdout + run.stderr);
  const journal = fs.readFileSync(path.join(cwd, `${name}-report/journals/${name}.jsonl`), 'utf8');
  return journal.trim().split('\n').map(JSON.parse).filter((entry) => entry.kind === 'received').map((entry) => entry.body);
}

async function imported(cwd, name, args) {
  const run = await orgsim(['import', ...args, '--out', `${name}.yaml`], { cwd });
  assert.equal(run.status, 0, run.stderr);
  return messagesOf(cwd, name);
}

const changes = `
  - create: {object: Account, as: a, fields: {Name: 'Elbtal <&> "$\${x}"', Phone: "0049", BillingCity: Dresden, AnnualRevenue: 19.99, NumberOfEmployees: 12}}
  - advance: 90m
  - update: {record: a, fields: {Phone: null, BillingCity: null, BillingStreet: "Am Hafen 1\\nHof 2"}}
  - advance: 5s
  - delete: {record: a}`;
const invoices = `
  - publish: {channel: /event/Invoice__e, fields: {Number__c: "007", Total__c: 19.99, Paid__c: true, Due__c: 2026-03-01}}
  - advance: 1h
  - publish: {channel: /event/Invoice__e, fields: {Number__c: Elbtal, Paid__c: false}}`;
const cdc = 'eventType: change-data-capture, channelName: /data/AccountChangeEvent';
const sources = {
  'change events': [cdc, changes],
  'change events over CometD': [`${cdc}, transport: cometd`, changes],
  'a managed subscription': ['eventType: change-data-capture, subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster', changes],
  'platform events that the default org lacks': ['eventType: platform-event, channelName: /event/Invoice__e', invoices],
  'a PushTopic': ['eventType: push-topic, channelName: /topic/Account', changes],
  'generic events': ['eventType: generic, channelName: /u/notes', '\n  - publish: {channel: /u/notes, payload: Elbtal}'],
  'a query': [
    'processingMode: schedule, integration: SAP, interface: AccountExport, scheduler: {every: 24h}, processingPackageSize: custom, customPackageSize: 2',
    '\n  - create: {object: Account, fields: {Name: "Elbtal ${n}"}, count: 3}\n  - trigger: {}',
  ],
};

/** A message with each value replaced by its type. */
const shapeOf = (body) => JSON.parse(body, (_key, value) => (typeof value === 'object' ? value : typeof value));

for (const [name, [settings, steps]] of Object.entries(sources))
  for (const format of ['json', 'xml'])
    test(`${name} as ${format} come back the same`, async (t) => {
      const cwd = scratch(t, {
        'source.yaml': `name: Source
org:
  extends: default
  events: {Invoice__e: {fields: {Number__c: text, Total__c: {type: number, scale: 2}, Paid__c: checkbox, Due__c: date}}}
sender: {${settings}, payloadFormat: ${format}}
steps:
  - start: {}${steps}
  - expect: {target: {$gte: 1}}
`,
      });
      const original = await messagesOf(cwd, 'source');
      fs.writeFileSync(path.join(cwd, 'captured.txt'), original.join('\n'));
      assert.deepEqual(await imported(cwd, 'plain', ['captured.txt', '--no-mask']), original);

      const masked = await imported(cwd, 'masked', ['source-report/journals/source.jsonl']);
      const kept = (bodies) => bodies.join().match(/\b001\w{15}|replayId\W+\w+|commitNumber\W+\d+|CreatedDate\W+[\d:T.-]+/g);
      assert.doesNotMatch(fs.readFileSync(path.join(cwd, 'masked.yaml'), 'utf8'), /Elbtal|Dresden|19\.99|0049|2026-03-01/);
      assert.deepEqual(kept(masked), kept(original));
      if (format === 'json') assert.deepEqual(masked.map(shapeOf), original.map(shapeOf));
    });

const header = (changedFields, more) => ({
  entityName: 'Account',
  recordIds: ['0015g00000AbCdEAAV'],
  changeType: 'UPDATE',
  transactionKey: '0001ab2c-3d4e-5f60-7182-93a4b5c6d7e8',
  sequenceNumber: 1,
  commitTimestamp: 1767607200000,
  changedFields,
  ...more,
});

test("the npm client's log gives only what changed, with equal values masked alike", async (t) => {
  const event = (replayId, nulledFields, fields) => ({
    id: `00000000-0000-4000-8000-00000000000${replayId}`,
    replayId,
    payload: {
      ChangeEventHeader: header(['Phone', 'Region__c'], { nulledFields, diffFields: [], commitNumber: '1767607200000000001' }),
      Name: null,
      Unused__c: null,
      LastModifiedDate: 1767607200000,
      ...fields,
    },
  });
  const log = [
    '[INFO] Connected {not JSON',
    JSON.stringify(event(5, [], { Phone: '+49', Region__c: 'North' }), null, 2),
    `10:00:01 event: ${JSON.stringify(event(6, ['Phone'], { Phone: null, Region__c: 'North' }))}`,
  ];
  const cwd = scratch(t, { 'log.txt': `\uFEFF${log.join('\n').replaceAll('\n', '\r\n')}` });
  const bodies = await imported(cwd, 'out', ['log.txt']);
  const [first, second] = bodies.map((body) => JSON.parse(body).data.payload);
  assert.deepEqual(Object.keys(second).sort(), ['ChangeEventHeader', 'LastModifiedDate', 'Phone', 'Region__c']);
  assert.equal(second.Phone, null);
  assert.equal(second.LastModifiedDate, '2026-01-05T10:00:00.000Z');
  assert.equal(second.Region__c, first.Region__c);
  assert.notEqual(second.Region__c, 'North');
  assert.match(bodies[0], /"commitNumber":1767607200000000001/);
});

test('CometD replies keep their order and gaps, without repeats or meta messages', async (t) => {
  const message = (replayId, commitTimestamp) => ({
    channel: '/data/GadgetChangeEvent',
    data: {
      event: { replayId },
      payload: { ChangeEventHeader: header(['Serial'], { entityName: 'Gadget', recordIds: ['0Zz5g00000AbCdECAV'], commitTimestamp }), Serial: 'S' },
    },
  });
  const connect = { channel: '/meta/connect', successful: true };
  const [early, late] = [message(8, 1767607200000), message(12, 1767607290000)];
  const cwd = scratch(t, { 'a.json': JSON.stringify([late, connect]), 'b.json': JSON.stringify([early, late, connect]) });
  const bodies = await imported(cwd, 'out', ['a.json', 'b.json']);
  assert.deepEqual(bodies.map((body) => String(JSON.parse(body).data.event.replayId)), ['8', '12']);
  assert.match(fs.readFileSync(path.join(cwd, 'out.yaml'), 'utf8'), /transport: cometd[^]*advance: 1m30s/);
});

test('rows get the parents that they point to, and say what is left out', async (t) => {
  const row = { Id: '0035g00000AbCdEAAV', Email: 'a@b.example', AccountId: '0015g00000AbCdEAAV', OwnerId: '0055g00000AbCdEAAV' };
  const cwd = scratch(t, { 'rows.json': JSON.stringify({ QueryResult: { Contact: [{ ...row, Account: { Name: 'Elbtal' } }] } }) });
  const [body] = await imported(cwd, 'out', ['rows.json', '--no-mask']);
  assert.deepEqual(JSON.parse(body).QueryResult.Contact, [row]);
  assert.match(fs.readFileSync(path.join(cwd, 'out.yaml'), 'utf8'), /left out: Account/);
});

test('an XML element whose xsi:nil is false keeps its value', async (t) => {
  const payload = '<payload><Ref__c xsi:nil="false">Elbtal</Ref__c></payload>';
  const data = `<channel>/event/Order__e</channel><data><event><replayId>7</replayId></event>${payload}</data>`;
  const cwd = scratch(t, { 'a.xml': `<message xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">${data}</message>` });
  const [body] = await imported(cwd, 'out', ['a.xml', '--no-mask']);
  assert.match(body, /<Ref__c>Elbtal</);
});

test('a damaged file, one without messages, and an existing scenario are refused', async (t) => {
  const cwd = scratch(t, { 'cut.json': '\n{"channel": "/u/notes",\n "data": {', 'cut.xml': '<a>\n<b></a>', 'empty.txt': 'nothing\n' });
  const refusals = [
    [['cut.json'], /^cut\.json:3:\d+: not well-formed JSON/],
    [['cut.xml'], /^cut\.xml:2:\d+: not well-formed XML/],
    [['empty.txt'], /^empty\.txt: there is no message here/],
    [['cut.json', '--out', 'empty.txt'], /is there already/],
  ];
  for (const [args, says] of refusals) {
    const run = await orgsim(['import', ...args], { cwd });
    assert.equal(run.status, 2);
    assert.match(run.stderr, says);
  }
});

test('trouble that is added to an imported scenario gets a remedy that needs time', async (t) => {
  const cwd = scratch(t, { 'a.json': '{"channel": "/event/Order__e", "data": {"event": {"replayId": 7}, "payload": {"Ref__c": "A"}}}' });
  const { stdout } = await orgsim(['import', 'a.json'], { cwd });
  fs.writeFileSync(path.join(cwd, 'a.yaml'), stdout.replace('steps:\n', '$&  - fault: {at: target, reply: {status: 500}}\n'));
  assert.match((await orgsim(['run', 'a.yaml'], { cwd })).stdout, /Remedy: Retry failed messages/);
});
