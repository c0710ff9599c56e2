// What must not depend on how far away the org is.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import test from 'node:test';

import { environment, ORDERS, sendFile, target } from './send-support.js';
import { orgsim, root, scratch, serve } from './support.js';

const MANAGED = { subscriptionModel: 'salesforce-managed', managedSubscriptionName: 'AccountChangesToCustomerMaster' };
const POLL = { operation: 'polling', pollWaitTime: 200 };

/** A script that lets time pass was written for one distance, and may miss its moment at another. */
const TIMED = /\b(wait|scheduler|latency):/i;
/** Once a round trip is longer than the first pause, the sender tries again before a step is over. */
const COUNTS_TRIES = /expect (errors|journal|requests):/;
const lost = ({ fates }) => fates.dropped + fates.skipped + fates.expired;

/** The results of the bundled scenarios by name, each with this latency from its first step on. */
async function runAt(t, latency) {
  const folder = scratch(t);
  const scenarios = path.join(folder, 'scenarios');
  fs.cpSync(path.join(root, 'scenarios'), scenarios, { recursive: true });
  for (const name of fs.readdirSync(scenarios, { recursive: true }).filter((each) => each.endsWith('.yaml'))) {
    const file = path.join(scenarios, name);
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/^steps:$/m, `steps:\n  - define: {latency: ${latency}}`));
  }
  await orgsim(['run', 'scenarios', '--report', 'report'], { cwd: folder, timeout: 0 });
  const results = JSON.parse(fs.readFileSync(path.join(folder, 'report/results.json'), 'utf8')).scenarios;
  return new Map(results.map((each) => [each.name, each]));
}

test('at a distance, the bundled scenarios pass unless they are timed, and safeguards lose no more', async (t) => {
  const near = await runAt(t, '0s');
  const has = (result, pattern) => pattern.test(fs.readFileSync(path.resolve(root, result.file), 'utf8'));
  assert.ok([...near.values()].filter((each) => !has(each, TIMED)).length > 200);
  for (const latency of ['80ms', '2s']) {
    const far = [...(await runAt(t, latency)).values()];
    const mayFail = (each) => has(each, TIMED) || (latency === '2s' && COUNTS_TRIES.test(each.failure.message));
    const mayLose = (each) => has(each, TIMED) && !has(each, /safeguards: true/);
    const wrong = far.filter(
      (each) => (each.failure && (each.failure.exit !== 1 || !mayFail(each))) || (lost(each) > lost(near.get(each.name)) && !mayLose(each)),
    );
    assert.deepEqual(wrong.map((each) => `at ${latency}: ${each.failure?.message ?? each.name}`), []);
  }
});

test('a range is drawn by the seed, and one seed gives one journal', async (t) => {
  const text = `org: {extends: default, latency: {min: 20ms, max: 300ms}}\nsender: {channelName: ${ORDERS}}\nsteps:
  - start: {}\n  - publish: {channel: ${ORDERS}, count: 3, fields: {Ref__c: r}}\n  - expect: {target: 3}\n`;
  const cwd = scratch(t, { 'far.yaml': text, 'wrong.yaml': text.replace('300ms', '10ms') });
  const times = async (seed) => {
    assert.equal((await orgsim(['run', 'far.yaml', '--seed', seed, '--report', 'r'], { cwd })).status, 0);
    return fs.readFileSync(path.join(cwd, 'r/journals/far.jsonl'), 'utf8').trim().split('\n').map((line) => JSON.parse(line).ms);
  };
  const first = await times('1');
  const login = first.find((ms) => ms > 0);
  assert.ok(login >= 20 && login <= 300, `${login}`);
  assert.deepEqual(await times('1'), first);
  assert.notDeepEqual(await times('2'), first);
  assert.match((await orgsim(['check', 'wrong.yaml'], { cwd })).stderr, /wrong\.yaml:1:\d+: the latency's "max" is below its "min"/);
});

test('under serve, a request is on its way until the latency is over', async (t) => {
  const org = await serve(t);
  const token = await org.token();
  await org.steps({ define: { latency: '1h' } });
  const versions = fetch(`${org.loginUrl}/services/data`, { headers: { Authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(200) });
  await assert.rejects(versions, { name: 'TimeoutError' });
  assert.equal((await org.journal('request')).length, 1);
});

const far = (t) => serve(t, ['--org', path.join(scratch(t, { 'far.yaml': 'extends: default\nlatency: 150ms\n' }), 'far.yaml')]);

test('--once fails on what does not exist, however late the org says so', async (t) => {
  const org = await far(t);
  for (const missing of [{ channelName: '/event/Nope__e' }, { ...MANAGED, managedSubscriptionName: 'Nope' }]) {
    const { status, stderr } = await orgsim(['send', '--once', sendFile(t, { sender: { ...POLL, ...missing } })], { env: environment(org) });
    assert.equal(status, 1, stderr);
    assert.match(stderr, /not\.found/);
    assert.doesNotMatch(stderr, /and subscribed to/);
  }
});

test('--once does not take a port that says nothing for a subscription', async (t) => {
  // The connection is dropped only after the poll's window, which must have waited for it.
  const mute = net.createServer((socket) => setTimeout(() => socket.destroy(), 1000));
  await once(mute.listen(0, '127.0.0.1'), 'listening');
  t.after(() => mute.close());
  const sender = { ...POLL, pollWaitTime: 500, channelName: ORDERS, pubsubEndpoint: `http://127.0.0.1:${mute.address().port}` };
  const { status, stderr } = await orgsim(['send', '--once', sendFile(t, { sender })], { env: environment(await serve(t)) });
  assert.equal(status, 1, stderr);
  assert.doesNotMatch(stderr, /and subscribed to/);
});

const CHANGES = '/data/AccountChangeEvent';
for (const [name, source] of Object.entries({ pubsub: { channelName: CHANGES }, cometd: { channelName: CHANGES, transport: 'cometd' }, managed: MANAGED })) {
  test(`${name}: what is published between two runs of --once at Latest arrives, once`, async (t) => {
    const [org, { url, accepted }] = await Promise.all([serve(t), target(t)]);
    const create = (Name) => org.steps({ create: { object: 'Account', fields: { Name } } });
    const file = sendFile(t, { sender: { ...POLL, pollWaitTime: 1000, ...source }, targetUrl: url });
    const run = async () => assert.equal((await orgsim(['send', '--once', file], { env: environment(org) })).status, 0);
    await create('Before');
    await org.steps({ advance: '1m' }, { define: { latency: '20ms' } });
    await run();
    await create('Between');
    await run();
    await run();
    assert.deepEqual(accepted.map((body) => JSON.parse(body).data.payload.Name), ['Between']);
  });
}
