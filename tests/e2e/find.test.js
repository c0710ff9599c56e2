// `orgsim find`: every error of the org and every bundled scenario can be found, and what does not fit is no hit.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import yaml from 'js-yaml';

import { orgsim, root, scratch, serve } from './support.js';

const find = (text, limit = 3) => orgsim(['find', '--limit', String(limit), '--', text]);
const filesOf = ({ stdout }) => [...stdout.matchAll(/--from scenarios\/(\S+)\.yaml/g)].map(([, file]) => file);
const errorsOf = ({ stdout }) => [...stdout.matchAll(/^ {3}Step: .*error: (\S+)\}$/gm)].map(([, name]) => name);
const load = (file) => yaml.load(fs.readFileSync(path.join(root, file), 'utf8'), { schema: yaml.CORE_SCHEMA });

test('an error is found in any of its wordings, with a scenario that can be copied and run', async (t) => {
  const tickets = [
    ['INVALID_ARGUMENT: The Replay ID validation failed. Ensure that the Replay ID is valid. rpcId: 4f2a', /replay ?id/i],
    ['error-code=sfdc.platform.eventbus.grpc.subscription.fetch.replayid.corrupted', /replay ?id/i],
    ['2026-03-02 WARN [poller-7] connect failed: 403::Unknown client', /Unknown client/],
    ['400::The replayId {1402} you provided was invalid.', /you provided was invalid/],
    ['[{"message":"Session expired or invalid","errorCode":"INVALID_SESSION_ID"}]', /Session expired/],
    ['unable_to_lock_row', /UNABLE_TO_LOCK_ROW/],
    ['Message m1-4 failed: QUEUE_FULL: no room', /QUEUE_FULL/],
  ];
  for (const [text, symptom] of tickets) {
    const cwd = scratch(t);
    const found = await find(text, 1);
    assert.match(found.stdout.match(/Error: .*/)?.[0] ?? found.stderr, symptom);
    assert.match(found.stdout, /Cause: +\w[^]*Remedy: \w/);
    const copy = await orgsim([...found.stdout.match(/orgsim (init .*)/)[1].split(' '), 'ticket.yaml'], { cwd });
    assert.equal(copy.status, 0, copy.stderr);
    assert.equal((await orgsim(['run', 'ticket.yaml'], { cwd })).status, 0);
  }
});

test('an error gets no scenario of another error, and an unknown one gets nothing', async () => {
  const withoutScenario = [
    ['INVALID_FIELD: The Id field should not be specified in the sobject data.', 'INVALID_FIELD'],
    ['INVALID_CROSS_REFERENCE_KEY invalid cross reference id', 'INVALID_CROSS_REFERENCE_KEY'],
    ['invalid_grant: ip restricted', 'invalid_grant'],
    ['error=invalid_grant&error_description=audience%20is%20invalid', 'invalid-audience'],
    ['{"error":"invalid_grant","error_description":"invalid code verifier"}', 'invalid-code-verifier'],
    ['5 NOT_FOUND: No managed subscription has this ID.', 'managed.subscription.subscription.id.not.found'],
    ['RESOURCE_EXHAUSTED: The service received too many connections or requests.', 'service.protection.triggered'],
  ];
  for (const [text, name] of withoutScenario) {
    const found = await find(text);
    assert.deepEqual([errorsOf(found), filesOf(found)], [[name], []], text);
  }
  const strangers = ['ENTITY_IS_LOCKED: the record is locked', '403::Something else', 'paper jam, tray two', 'Unexpected token < in JSON', '"*( OR', '', 'Größe 中'];
  for (const text of strangers) {
    const { status, stdout } = await find(text);
    assert.deepEqual([status, stdout], [1, ''], text);
  }
});

test("a customer's words find their scenario, in other forms of the words too", async () => {
  const tickets = [
    ['we get every order twice', 'managed/unconfirmed-commit-repeats'],
    ['the cleared phone is still in SAP', 'customer-master/phone-clear'],
    ['after clearing telephones, the backend keeps them', 'customer-master/phone-clear'],
    ['The Replay ID validation failed. We keep it in a database column.', 'pubsub/replay-id-cut-short'],
  ];
  for (const [text, file] of tickets) assert.equal(filesOf(await find(text))[0], file, text);
});

test('everyday words stand for those of the scenarios', async () => {
  const tickets = {
    'We pushed four thousand customers and the response lists just a single basket': 'tutorial-upload',
    'Salesforce says we sign in too often and blocks us for an hour': 'login-rate',
  };
  for (const [text, name] of Object.entries(tickets)) assert.match(filesOf(await find(text)).slice(0, 3).join(), new RegExp(name), text);
});

test('every bundled scenario says how a customer would complain of it', () => {
  const files = fs.readdirSync(path.join(root, 'scenarios'), { recursive: true }).filter((name) => name.endsWith('.yaml'));
  const lacking = files.filter((name) => load(`scenarios/${name}`).steps && !load(`scenarios/${name}`).complaints?.length);
  assert.deepEqual(lacking, [], `these need "complaints": ${lacking.join(' ')}`);
});

const ORDERS = { eventType: 'platform-event', channelName: '/event/Order__e' };
const MANAGED = { eventType: 'change-data-capture', subscriptionModel: 'salesforce-managed', managedSubscriptionName: 'AccountChangesToCustomerMaster' };
const senderFor = (point) => (point === 'pubsub.commit' ? MANAGED : { ...ORDERS, ...(point.startsWith('cometd') ? { transport: 'cometd' } : { requestBatchSize: 1 }) });

/** A request that passes each point of HTTP. */
const DATA = '/services/data/v62.0';
const requests = {
  'oauth.token': ['POST', '/services/oauth2/token'],
  'oauth.authorize': ['GET', '/services/oauth2/authorize'],
  'oauth.userinfo': ['GET', '/services/oauth2/userinfo'],
  'oauth.identity': ['GET', '/id/00D000000000001/005000000000001'],
  'oauth.revoke': ['POST', '/services/oauth2/revoke'],
  'soap.login': ['POST', '/services/Soap/u/62.0'],
  'rest.query': ['GET', `${DATA}/query?q=SELECT+Id+FROM+Account`],
  'rest.queryMore': ['GET', `${DATA}/query/01g000000000001AAA-200`],
  'rest.read': ['GET', `${DATA}/sobjects/Account/001000000000001AAA`],
  'rest.write': ['POST', `${DATA}/sobjects/Account`],
  'rest.composite': ['POST', `${DATA}/composite`],
  'rest.publish': ['POST', `${DATA}/sobjects/Order__e`],
  'rest.tooling': ['GET', `${DATA}/tooling/sobjects/ManagedEventSubscription/18x000000000001AAA`],
  'skyvva.integrate': ['POST', '/services/apexrest/skyvvasolutions/V4/integrate'],
};

test('every error of the org is found, has a meaning, and is provoked by the step that is shown', async (t) => {
  const reference = (await orgsim(['schema', '--markdown'])).stdout;
  const rows = [...reference.split('## Errors\n')[1].split('\n## ')[0].matchAll(/^\| `(\S+)` \|[^`]+`(.*)` \|$/gm)];
  assert.deepEqual(rows.map(([, name]) => name).sort(), Object.keys(load('fixtures/find/errors.yaml')).sort(), 'fixtures/find/errors.yaml must have each row of sim/errors.def');

  const org = await serve(t);
  const headers = { Authorization: `Bearer ${await org.token()}`, 'Content-Type': 'application/json' };
  const cases = {};
  for (const [, name, text] of rows) {
    const { stdout } = await find(`${/[_.]/.test(name) ? name : ''} ${text}`);
    const step = yaml.load(stdout.split('\n\n').find((hit) => hit.includes(`error: ${name}}`))?.match(/Means: +\S.*\n +Step: +(.*)/)?.[1] ?? '');
    assert.ok(step, `${name} gave:\n${stdout}`);
    const { at } = step.fault;
    if (requests[at]) {
      const [method, url] = requests[at];
      await org.steps(step);
      const reply = await fetch(org.loginUrl + url, { method, headers, body: method === 'POST' ? '{}' : undefined, redirect: 'manual' });
      const body = (await reply.text()).replaceAll('%20', ' ');
      assert.ok(body.includes(text), `${name} at ${at} gave ${reply.status} ${body}`);
    } else {
      // The sender does not publish, ask for a topic or run Bulk jobs, so those steps are only armed.
      const fault = { ...step.fault, optional: ['pubsub.publish', 'pubsub.getTopic'].includes(at) || at.startsWith('bulk.') };
      const traffic = [{ publish: { channel: ORDERS.channelName, count: 2 } }, { create: { object: 'Account', fields: { Name: 'A' } } }];
      cases[name] = { sender: senderFor(at), steps: [{ fault }, { start: { safeguards: true } }, { wait: '1m' }, ...traffic, { wait: '1m' }, { expect: { fates: { duplicated: 0 } } }] };
    }
  }
  const cwd = scratch(t, { 'errors.json': JSON.stringify({ cases }) });
  const { status, stdout, stderr } = await orgsim(['run', 'errors.json'], { cwd });
  assert.equal(status, 0, stdout.replace(/^PASS .*\n/gm, '') + stderr);
});

test('a ticket may come in a file or on standard input', async (t) => {
  const ticket = 'Hello,\nthe log says "403::Unknown client".\n';
  const cwd = scratch(t, { 'ticket.txt': ticket });
  for (const operand of ['ticket.txt', '-'])
    assert.deepEqual(errorsOf(await orgsim(['find', operand], { cwd, input: ticket })), ['unknown-client']);
});
