// What the console asks of the control API: live fates, faults, the sender's true state, and the saved scenario.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import yaml from 'js-yaml';

import { orgsim, scratch, serve, until } from './support.js';

const CHANGES = { channelName: '/data/AccountChangeEvent' };
const ORDERS = { channelName: '/event/Order__e' };
const account = (Name = 'Elbtal') => ({ create: { object: 'Account', fields: { Name } } });
const order = (count = 1) => ({ publish: { channel: '/event/Order__e', count, fields: { Ref__c: 'R-${n}' } } });
const get = async (org, resource) => (await fetch(`${org.controlUrl}/${resource}`)).json();
const hasFates = (org, fates) => org.steps({ expect: { fates } });

/** Saves the session, runs the file, and gives it once it has passed. */
async function saved(t, org) {
  const text = await (await fetch(`${org.controlUrl}/scenario`)).text();
  const { status, stdout, stderr } = await orgsim(['run', 'saved.yaml'], { cwd: scratch(t, { 'saved.yaml': text }) });
  assert.equal(status, 0, `${text}\n${stdout}${stderr}`);
  return yaml.load(text);
}

test('a loss shows among the live fates, and the saved scenario expects it', async (t) => {
  const org = await serve(t);
  await org.steps({ start: CHANGES }, { fault: { at: 'target', reply: { status: 500 } } }, account(), account('Zwei'));
  await until(async () => (await get(org, 'fates')).fates.delivered);
  const { fates, outcomes, findings } = await get(org, 'fates?limit=1');
  assert.deepEqual(fates, { delivered: 1, dropped: 1 });
  assert.deepEqual(outcomes.map(({ fate }) => fate), ['dropped']);
  assert.match(findings[0].text, /500/);
  const { remedies } = await get(org, 'remedies');
  assert.ok(remedies.some(({ flow }) => flow), JSON.stringify(remedies));
  const scenario = await saved(t, org);
  assert.deepEqual(scenario.steps.at(-1).expect.fates, fates);
  assert.equal(scenario.description, undefined);

  const { sender, flow } = remedies.find((remedy) => remedy.flow);
  await org.steps({ restart: { ...sender, flow } }, { fault: { at: 'target', reply: { status: 500 } } }, account('Drei'));
  await until(async () => (await org.journal('queued')).length);
  assert.equal((await get(org, 'fates')).fates.dropped, 1);
  await saved(t, org);
});

test('remedies say when they leave out the losses of an earlier channel', async (t) => {
  const org = await serve(t);
  const refusal = { fault: { at: 'target', reply: { status: 500 } } };
  await org.steps({ start: CHANGES }, refusal, account());
  await until(async () => (await get(org, 'fates')).fates.dropped === 1);
  assert.equal((await get(org, 'remedies')).advice, undefined);
  await org.steps({ restart: ORDERS }, refusal, order());
  await until(async () => (await get(org, 'fates')).fates.dropped === 2);
  assert.match((await get(org, 'remedies')).advice, /does not cover every loss/);
});

test('the state calls a field required only if a new record needs it', async (t) => {
  const { objects } = await get(await serve(t), 'state');
  const required = objects.find(({ name }) => name === 'Opportunity').fields.filter((field) => field.required && !field.readOnly);
  assert.deepEqual(required.map(({ name }) => name), ['Name', 'StageName', 'CloseDate']);
});

test('fates say when the journal has outrun them, and claim no loss', async (t) => {
  const org = await serve(t, ['--journal-size', '1']);
  await org.steps({ start: ORDERS }, order());
  await until(async () => (await get(org, 'fates')).fates.delivered);
  await org.steps(order(1500));
  await until(async () => (await get(org, 'state')).first > 3000);
  const { fates, note } = await get(org, 'fates');
  assert.deepEqual(fates, {});
  assert.match(note, /--journal-size/);
});

test('a request for an earlier session is refused', async (t) => {
  const org = await serve(t);
  const { session } = await get(org, 'state');
  const post = () => fetch(`${org.controlUrl}/steps`, { method: 'POST', headers: { 'Orgsim-Session': session }, body: JSON.stringify([account()]) });
  assert.equal((await post()).status, 200);
  await fetch(`${org.controlUrl}/reset`, { method: 'POST' });
  assert.equal((await post()).status, 412);
  assert.equal((await get(org, 'query?q=SELECT+Id+FROM+Account')).totalSize, 0);
  assert.deepEqual(await org.journal(), []);
});

test('faults are listed while they can fire or hold a call, and are healed one by one', async (t) => {
  const org = await serve(t);
  await org.steps({ fault: { at: 'target', silence: true } }, { fault: { at: 'target', reply: { status: 503 }, times: 3 } }, { fault: { at: 'rest.query', cut: 'close', times: 'always' } });
  const faults = async () => (await get(org, 'state')).faults.map(({ fault, usesLeft, holds }) => [fault, usesLeft, holds]);
  const silenced = fetch(org.targetUrl, { method: 'POST', body: '{}' }).catch(() => 'reset');
  await until(async () => (await org.journal('fault')).length);
  await fetch(org.targetUrl, { method: 'POST', body: '{}' });
  assert.deepEqual(await faults(), [[1, 0, 1], [2, 2, 0], [3, undefined, 0]]);
  await org.steps({ heal: { fault: 2, release: true } });
  assert.deepEqual(await faults(), [[1, 0, 1], [3, undefined, 0]]);
  await org.steps({ heal: { fault: 1, release: true } });
  assert.equal(await silenced, 'reset');
  assert.deepEqual(await faults(), [[3, undefined, 0]]);
  await saved(t, org);
});

test('the sender moves between a managed subscription and channels, and keeps its position under a new flow', async (t) => {
  const org = await serve(t);
  const managed = (await get(org, 'state')).channels.flatMap((channel) => channel.managed)[0].name;
  const sender = async () => (await get(org, 'state')).sender;
  await org.steps({ start: { eventType: 'change-data-capture', subscriptionModel: 'salesforce-managed', managedSubscriptionName: managed } }, { stop: {} });
  assert.deepEqual(await sender(), { flow: 'forward', running: [] });
  await org.steps({ start: ORDERS }, { start: CHANGES });
  assert.equal((await sender()).running[0].channelName, ORDERS.channelName);

  await org.steps({ restart: { replayPresetForInvalidReplayId: 'earliest' } }, { fault: { at: 'rest.query', cut: 'close' } }, account('Price $${x}'));
  await until(async () => (await org.journal('call')).length === 1);
  await org.steps({ stop: {} }, account('Zwei'), { start: { flow: 'customer-master' } });
  await until(async () => (await org.journal('call')).length === 2);
  assert.match((await org.journal('call'))[1].body, /"items".*Zwei/s);
  assert.equal((await sender()).flow, 'customer-master');

  const { steps, description } = await saved(t, org);
  assert.deepEqual(steps.at(-1).expect.fates, (await get(org, 'fates')).fates);
  assert.equal(steps.find((step) => step.fault).fault.optional, true);
  assert.equal(description, undefined);
});

test('a saved scenario keeps `${` as text, and says when its steps alone give other fates', async (t) => {
  const org = await serve(t);
  const { id } = (await org.rest('POST', '/sobjects/Account', { Name: 'A ${x}' })).body;
  await org.steps({ start: { ...CHANGES, flow: 'customer-master' } }, { update: { record: id, fields: { Phone: '$${y}' } } });
  await hasFates(org, { delivered: 1 });
  assert.equal((await saved(t, org)).description, undefined);

  await org.rest('POST', '/sobjects/Account', { Name: 'By a client' });
  await until(async () => (await get(org, 'fates')).fates.delivered === 2);
  assert.match((await saved(t, org)).description, /"delivered":2/);
});

test('retained events and deleted records are read from the org, also after a restart', async (t) => {
  const data = path.join(scratch(t), 'data');
  const before = await serve(t, ['--data', data]);
  const [, { ids }] = await before.steps(order(3), account());
  await before.steps({ delete: { record: ids[0] } });
  before.child.kill();
  await before.child.done;
  assert.ok(fs.existsSync(data));

  const org = await serve(t, ['--data', data]);
  const { retained, events } = await get(org, 'events?channel=/event/Order__e&limit=2');
  assert.equal(retained, 3);
  assert.deepEqual(events.map(({ data }) => data.payload.Ref__c), ['R-3', 'R-2']);
  assert.equal((await get(org, 'queryAll?q=SELECT+Id+FROM+Account+WHERE+IsDeleted=true')).records[0].Id, ids[0]);
  assert.match((await get(org, 'query?q=SELECT+Nmae+FROM+Account')).error, /^INVALID_FIELD: \nSELECT Nmae FROM Account\n {7}\^\n/);
  assert.match((await get(org, 'events?channel=/event/None__e')).error, /channel/);
});

test('a saved scenario finds the files of its org from anywhere', async (t) => {
  const cwd = scratch(t, { 'org/org.yaml': 'extends: default\nrecordFiles: [Account.csv]', 'org/Account.csv': 'Name\nElbtal\n' });
  const org = await serve(t, ['--org', 'org/org.yaml'], { cwd });
  const [{ Id }] = (await get(org, 'query?q=SELECT+Id+FROM+Account')).records;
  await org.steps({ start: CHANGES }, { update: { record: Id, fields: { Phone: '1' } } }, { expect: { target: 1 } });
  assert.equal((await saved(t, org)).description, undefined);
});

test('the story of a long outage is abridged, and says so', async (t) => {
  const org = await serve(t);
  await org.steps({ start: ORDERS }, order(), { expect: { target: 1 } }, { stop: {} }, order(), ...Array(30).fill({ advance: '1h' }));
  const { outcomes } = await get(org, 'fates');
  assert.deepEqual(outcomes.map(({ fate, abridged }) => [fate, abridged]), [['pending', true], ['delivered', undefined]]);
  assert.equal(outcomes[0].entries.length, 22);
  assert.deepEqual(outcomes[0].spans.map(({ kind }) => kind), ['outage', 'retention']);
});
