// `orgsim serve`: the ready line, the control API and its guards, the data folder, and `orgsim ctl`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import path from 'node:path';
import test from 'node:test';

import { orgsim, scratch, serve, until } from './support.js';

const ORDER = { publish: { channel: '/event/Order__e', fields: { Ref__c: 'r' } } };
const account = (Name, more) => ({ create: { object: 'Account', fields: { Name }, ...more } });
const count = async (org) => (await org.steps({ query: { soql: 'SELECT COUNT() FROM Account' } }))[0].totalSize;

/** Unlike fetch, lets a test choose Host, Origin and the authority to trust. */
function request(url, { body, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const call = (url.startsWith('https') ? https : http).request(url, options, async (reply) => {
      const text = Buffer.concat(await reply.toArray()).toString();
      resolve({ status: reply.statusCode, text, body: /json/.test(reply.headers['content-type']) ? JSON.parse(text) : undefined });
    });
    call.on('error', reject).end(body);
  });
}
const post = (org, steps, options) => request(`${org.controlUrl}/steps`, { method: 'POST', body: JSON.stringify(steps), ...options });

test('the ready line says how to connect, and a signal stops the org in good order', async (t) => {
  const org = await serve(t);
  const info = (await request(`${org.controlUrl}/info`)).body;
  assert.deepEqual(info, JSON.parse(org.child.out));
  const keys = 'caFile clientId clientSecret controlUrl loginUrl orgId password pubsubEndpoint pubsubTlsEndpoint targetUrl tlsLoginUrl username';
  assert.equal(Object.keys(info).sort().join(' '), keys);
  assert.match(org.pubsubTlsEndpoint, /^localhost:\d+$/);
  const ca = fs.readFileSync(org.caFile, 'utf8');
  assert.equal((await request(`${org.controlUrl}/ca.pem`)).text, ca);
  assert.equal((await request(`${org.tlsLoginUrl}/services/data`, { ca })).status, 200);
  assert.equal((await request(`${org.controlUrl}/nothing`)).status, 404);
  assert.equal((await request(`${org.controlUrl}/reset`)).status, 405);

  const taken = await orgsim(['serve', '--port', new URL(org.loginUrl).port]);
  assert.equal(taken.status, 3);
  assert.match(taken.stderr, /in use/);
  org.child.kill('SIGINT');
  assert.equal((await org.child.done).status, 0);
  assert.ok(!fs.existsSync(org.caFile));
});

test('steps give results; if one is invalid none runs, and one that fails stops the rest', async (t) => {
  const org = await serve(t);
  const [made, published] = await org.steps(account('A${n}', { count: 2, as: 'a' }), ORDER);
  assert.equal((await org.rest('GET', `/sobjects/Account/${made.ids[1]}`)).body.Name, 'A2');
  assert.match(published.replayIds[0], /^\d+$/);

  const invalid = await post(org, [account('B'), { update: { record: 'a[2]', fields: { Phoen: '1' } } }]);
  assert.equal(invalid.status, 400);
  assert.match(invalid.body.error, /did you mean "Phone"/);
  assert.equal(await count(org), 2);
  for (const body of ['{}', '[', '', '[1]']) assert.equal((await post(org, [], { body })).status, 400, body);

  const failed = await post(org, [account('B'), { expect: { records: { Account: 9 }, within: '20ms' } }, account('C')]);
  assert.deepEqual([failed.status, failed.body.step, failed.body.results.length], [409, 1, 1]);
  assert.match(failed.body.error, /expected 9, got 3/);

  const tier = { objects: { Account: { fields: { Tier__c: 'text' } } } };
  const gold = { update: { record: made.ids[0], fields: { Tier__c: 'Gold' } } };
  assert.equal((await post(org, [{ define: tier }, { wait: 'soon' }])).status, 400);
  assert.equal((await post(org, [gold])).status, 400);
  await org.steps({ define: tier }, gold);

  const { entries, last } = (await request(`${org.controlUrl}/journal?after=2&limit=3`)).body;
  assert.deepEqual([entries.map((entry) => entry.seq), last], [[3, 4, 5], 5]);
  assert.equal((await request(`${org.controlUrl}/journal?after=x`)).status, 400);
});

test('a step that waits holds up nobody else, and ends with its org', async (t) => {
  const org = await serve(t);
  const waiting = post(org, [{ until: { subscribed: '/event/Order__e', within: '5m' } }, ORDER, { expect: { target: 1, within: '5m' } }]);
  const sleeping = post(org, [{ wait: '1h' }]);
  await until(async () => (await org.journal('step')).length === 2);
  await org.steps({ start: { eventType: 'platform-event', channelName: '/event/Order__e' } });
  assert.equal((await waiting).status, 200);
  await request(`${org.controlUrl}/reset`, { method: 'POST' });
  assert.deepEqual((await sleeping).body, { results: [], error: 'the org was reset', step: 0 });
});

test('reset restores the org, PUT /org replaces it, and replay IDs are never reused', async (t) => {
  const org = await serve(t);
  const put = (body) => request(`${org.controlUrl}/org`, { method: 'PUT', body });
  const [before] = await org.steps(ORDER, account('A'), { advance: '100h' }, { fault: { at: 'oauth.token', cut: 'refuse', times: 'always' } });
  assert.equal((await request(`${org.controlUrl}/reset`, { method: 'POST' })).status, 200);
  assert.deepEqual(await org.journal(), []);
  assert.equal(await count(org), 0);
  assert.ok(await org.token());
  const [after, { calendar }] = await org.steps(ORDER, { advance: '0' });
  assert.ok(BigInt(after.replayIds[0]) > BigInt(before.replayIds[0]));
  assert.ok(Math.abs(Date.parse(calendar) - Date.now()) < 3_600_000);

  assert.equal((await put('changeDataCapture: [Acount]')).status, 400);
  await org.steps(ORDER);
  assert.equal((await put('events: {Own__e: {fields: {A__c: text}}}')).status, 200);
  await request(`${org.controlUrl}/reset`, { method: 'POST' });
  assert.equal((await post(org, [ORDER])).status, 400);
  await org.steps({ publish: { channel: '/event/Own__e' } });
});

test('the control API refuses a foreign Host or Origin', async (t) => {
  const org = await serve(t, ['--hostname', 'localhost']);
  const { port } = new URL(org.controlUrl);
  const statusWith = async (headers) => (await post(org, [account('A')], { headers, family: 4 })).status;
  for (const headers of [{ Host: `other.example:${port}` }, { Origin: 'http://other.example' }, { Origin: 'null' }, { Origin: 'http://localhost:1' }])
    assert.equal(await statusWith(headers), 403, JSON.stringify(headers));
  assert.equal(await count(org), 0);
  assert.equal(await statusWith({ Origin: org.controlUrl }), 200);
});

test('with a token, only health and the certificate are open', async (t) => {
  const org = await serve(t, [], { env: { ORGSIM_TOKEN: 'sesame' } });
  const statusOf = async (page, Authorization = '') => (await request(org.controlUrl + page, { headers: { Authorization } })).status;
  for (const page of ['/info', '/journal', '/state', '/scenario', '/']) assert.equal(await statusOf(page, 'Bearer sesamE'), 401);
  assert.deepEqual([await statusOf('/health'), await statusOf('/ca.pem'), await statusOf('/info')], [200, 200, 401]);
  assert.deepEqual([await statusOf('/info', 'Bearer sesame'), await statusOf('/', `Basic ${btoa('me:sesame')}`)], [200, 200]);
  assert.equal((await orgsim(['ctl', '--url', org.controlUrl, 'reset'], { env: { ORGSIM_TOKEN: 'sesame' } })).status, 0);
});

test('the control API reads no file and runs no command', async (t) => {
  const cwd = scratch(t, { 'org.yaml': 'extends: default', 'flow.yaml': 'steps: [{http: {}}]', 'Account.csv': 'Name\nA\n' });
  const org = await serve(t, [], { cwd });
  const start = (flow) => ({ start: { eventType: 'platform-event', channelName: '/event/Order__e', flow } });
  for (const step of [
    { post: { path: '/a', file: 'Account.csv' } },
    start({ steps: [{ exec: ['touch', 'ran'] }] }),
    start({ steps: [{ http: { url: org.controlUrl } }] }),
  ])
    assert.equal((await post(org, [step])).status, 400, JSON.stringify(step));

  // A file that exists and one that does not get the same answer, so a request cannot even look for one.
  const refusal = /a request cannot name a file of this machine/;
  for (const folder of [cwd, '.', '/nowhere']) {
    const [flow, orgFile, csv] = ['flow.yaml', 'org.yaml', 'Account.csv'].map((name) => `${folder}/${name}`);
    const orgs = [{ recordFiles: [csv] }, { recordFiles: [{ file: `${folder}/tree.json` }] }, { sfdx: folder }];
    for (const step of [...orgs.map((define) => ({ define })), start(flow), start({ extends: flow })])
      assert.match((await post(org, [step])).body.error, refusal, JSON.stringify(step));
    for (const body of [...orgs, orgFile, { extends: orgFile }])
      assert.match((await request(`${org.controlUrl}/org`, { method: 'PUT', body: JSON.stringify(body) })).text, refusal);
  }
  await org.steps(start({ extends: 'forward' }));
});

test('what was done comes back as a scenario that passes', async (t) => {
  const org = await serve(t);
  const { id } = (await org.rest('POST', '/sobjects/Account', { Name: 'Elbtal', Phone: '1' })).body;
  const sender = { eventType: 'change-data-capture', channelName: '/data/AccountChangeEvent', flow: 'customer-master' };
  const [, made] = await org.steps({ start: sender }, account('Second'), { update: { record: id, fields: { Phone: null } } });
  await until(async () => (await org.journal('call')).length === 2);
  await org.steps({ restart: {} }, { update: { record: made.ids[0], fields: { Phone: '2' } } });
  await until(async () => (await org.journal('call')).length === 3);

  const { text } = await request(`${org.controlUrl}/scenario`);
  assert.doesNotMatch(text, /001\w{15}/);
  assert.match(text, /operation: UPDATE,?\s+fields: \{Phone: null\}/);
  const { stdout } = await orgsim(['run', 'saved.yaml'], { cwd: scratch(t, { 'saved.yaml': text }) });
  assert.match(stdout, /PASS .*\(3 delivered\)/, text);
});

test('a data folder keeps every acknowledged write through SIGKILL, with the events and the calendar', async (t) => {
  const data = ['--data', path.join(scratch(t), 'data')];
  const org = await serve(t, data);
  const [{ calendar }] = await org.steps({ advance: '240h' });
  const second = await orgsim(['serve', '--port', '0', ...data]);
  assert.deepEqual([second.status, /in use/.test(second.stderr)], [3, true]);

  const acknowledged = [];
  const write = async (send) => {
    for (;;) acknowledged.push(await send());
  };
  const bySteps = async () => (await org.steps(account('S')))[0].ids[0];
  const byRest = async () => (await org.rest('POST', '/sobjects/Account', { Name: 'R' })).body.id;
  const writers = Promise.allSettled([bySteps, bySteps, byRest, byRest].map(write));
  await until(() => acknowledged.length > 200);
  org.child.kill('SIGKILL');
  await Promise.all([writers, org.child.done]);

  const again = await serve(t, data);
  const [{ records }] = await again.steps({ query: { soql: 'SELECT Id FROM Account' } });
  const kept = new Set(records.map((record) => record.Id));
  assert.deepEqual(acknowledged.filter((id) => !kept.has(id)), []);
  const state = (await request(`${again.controlUrl}/state`)).body;
  assert.ok(state.calendar >= calendar);
  assert.equal(state.channels.find((channel) => channel.topic === '/data/AccountChangeEvent').retained, kept.size);

  await request(`${again.controlUrl}/reset`, { method: 'POST' });
  await again.steps(account('After'));
  again.child.kill('SIGKILL');
  await again.child.done;
  assert.equal(await count(await serve(t, data)), 1);
});

test('a journal that has outgrown its limit says so rather than miscount', async (t) => {
  const org = await serve(t, ['--journal-size', '1']);
  await org.steps({ publish: { ...ORDER.publish, count: 20_000 } });
  assert.ok((await request(`${org.controlUrl}/journal?limit=1`)).body.first > 1);
  assert.match((await post(org, [{ expect: { target: 0, within: '0' } }])).body.error, /outgrown/);
  await org.steps({ expect: { records: { Account: 0 } } });
});

test('ctl sends steps from arguments, files and standard input', async (t) => {
  const org = await serve(t);
  const cwd = scratch(t, { 'steps.yaml': '- create: {object: Account, fields: {Name: "007"}}\n' });
  const ctl = (args, input) => orgsim(['ctl', ...args], { cwd, input, env: { ORGSIM_CONTROL_URL: org.controlUrl } });
  const { stdout } = await ctl(['steps.yaml', '-', 'query: {soql: SELECT Name FROM Account}'], '[{"advance": "1h"}]');
  assert.equal(JSON.parse(stdout).results[2].records[0].Name, '007');
  assert.equal((await ctl(['expect: {records: {Account: 2}, within: 0}'])).status, 1);
  const mistyped = await ctl(['advance: 1h', '-'], '# A comment\n\n- create:\n    object:   Acount\n');
  assert.equal(mistyped.status, 2);
  assert.match(mistyped.stderr, /^input:4:15: .*"Acount"/);
  assert.equal(JSON.parse((await ctl(['info'])).stdout).orgId, org.orgId);
  assert.equal((await orgsim(['ctl', '--url', org.loginUrl, 'health'])).status, 3);
  assert.match((await ctl(['status'])).stderr, /^"status" is not a file, a step such as `start: \{\}`, or /);

  // The mock target answers 200 to any POST.
  for (const operand of ['expect: {target: 7}', 'reset']) {
    const { status, stderr } = await orgsim(['ctl', '--url', org.targetUrl, operand]);
    assert.deepEqual([status, stderr], [3, `${org.targetUrl} answered 200, but not as the control API does\n`]);
  }
});

/** Makes an Account and publishes an Order, in a transaction that then rolls back. */
async function failAfterPublishing(org) {
  const create = (type, body, i) => ({ method: 'POST', url: `/services/data/v62.0/sobjects/${type}`, referenceId: `r${i}`, body });
  const parts = [['Account', { Name: 'Undone' }], ['Order__e', { Ref__c: 'kept' }], ['Account', {}]];
  const compositeRequest = parts.map(([type, body], i) => create(type, body, i));
  const { body } = await org.rest('POST', '/composite', { allOrNone: true, compositeRequest });
  assert.equal(body.compositeResponse[2].body[0].errorCode, 'REQUIRED_FIELD_MISSING');
}

test('an event published in a transaction that rolls back survives SIGKILL', async (t) => {
  const data = ['--data', path.join(scratch(t), 'data')];
  const org = await serve(t, data);
  await failAfterPublishing(org);
  org.child.kill('SIGKILL');
  await org.child.done;

  const again = await serve(t, data);
  const { channels } = (await request(`${again.controlUrl}/state`)).body;
  assert.deepEqual([await count(again), channels.find((channel) => channel.topic === '/event/Order__e').retained], [0, 1]);
});

test('a restart keeps edits to PushTopics, unless the org file says something new of them', async (t) => {
  const data = ['--data', scratch(t)];
  const start = (field) => {
    const text = `pushTopics:\n  A: {query: "SELECT Id, Name FROM Account", isActive: true}\n  B: SELECT Id, ${field} FROM Account\n`;
    return serve(t, ['--org', path.join(scratch(t, { 'org.yaml': text }), 'org.yaml'), ...data]);
  };
  const topics = async (org) => (await org.rest('GET', '/query?q=SELECT+Id,IsActive+FROM+PushTopic+ORDER+BY+Name')).body.records;
  const org = await start('Name');
  for (const { Id } of await topics(org)) await org.rest('PATCH', `/sobjects/PushTopic/${Id}`, { IsActive: false });
  org.child.kill('SIGKILL');
  await org.child.done;

  assert.deepEqual((await topics(await start('Phone'))).map(({ IsActive }) => IsActive), [false, true]);
});

test('an event that expired before its retention was lengthened stays gone after a restart', async (t) => {
  const data = ['--data', scratch(t)];
  const org = await serve(t, data);
  await org.steps(ORDER, { advance: '40h' }, ORDER, { advance: '40h' }, { define: { retention: { platformEvents: '100h' } } });
  org.child.kill('SIGKILL');
  await org.child.done;

  const { channels } = (await request(`${(await serve(t, data)).controlUrl}/state`)).body;
  assert.equal(channels.find((channel) => channel.topic === '/event/Order__e').retained, 1);
});

test('a rollback after hundreds of transactions undoes only its own', async (t) => {
  const org = await serve(t);
  const results = await org.steps(Array.from({ length: 600 }, (_, i) => account(`Customer ${i}`)));
  await failAfterPublishing(org);
  assert.equal(await count(org), 600);
  assert.equal((await org.rest('GET', `/sobjects/Account/${results[599].ids[0]}`)).body.Name, 'Customer 599');
  assert.equal((await org.journal('published')).at(-1).payload.Ref__c, 'kept');
});
