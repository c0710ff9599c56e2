// `orgsim explore` finds losses from a happy path, shrinks them, and finds none where there are none.
// ORGSIM_RUNS=20000 makes it the long version.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import { python } from './conform-support.js';
import { ORDERS, order, scenario, START } from './run-support.js';
import { orgsim, scratch } from './support.js';

const HAPPY = [START, order(), 'expect: {target: 1}'];
const MANAGED = 'sender: {eventType: platform-event, subscriptionModel: salesforce-managed, managedSubscriptionName: Orders, maxSilence: 5m}';
const ORG = `extends: default
managedSubscriptions: {Orders: {topicName: /event/Order__e, defaultReplay: EARLIEST, errorRecoveryReplay: EARLIEST}}`;

test('a client-managed loss shrinks to six steps or fewer, fails under run, and passes with the fix', async (t) => {
  const cwd = scratch(t, {
    'own/happy.yaml': scenario(`org: org.yaml\nflow: flow.yaml\n${ORDERS}`, ...HAPPY),
    'own/org.yaml': ORG,
    'own/flow.yaml': 'steps: [{http: {}}]',
  });
  const explore = (out, jobs) => orgsim(['explore', 'own/happy.yaml', '--runs', '8', '--out', out, '--jobs', jobs], { cwd });
  const found = (out) => fs.readdirSync(path.join(cwd, out)).map((name) => fs.readFileSync(path.join(cwd, out, name), 'utf8'));
  assert.equal((await explore('found', '2')).status, 1);
  assert.ok(found('found')[0].split('\nsteps:').at(-1).match(/^ {2}- /gm).length <= 6, found('found')[0]);
  assert.match(found('found').join(), /saved on receipt/);
  await explore('again', '1');
  assert.deepEqual(found('again'), found('found'));

  fs.rmSync(path.join(cwd, 'own'), { recursive: true });
  assert.match((await orgsim(['run', 'found'], { cwd })).stdout, new RegExp(`0 passed, ${found('found').length} failed`));
  fs.writeFileSync(path.join(cwd, 'fixed.yaml'), found('found')[0].replace(/^sender: .*/m, MANAGED));
  assert.equal((await orgsim(['run', 'fixed.yaml'], { cwd })).status, 0);
});

test('a managed subscription at EARLIEST loses nothing', async (t) => {
  const runs = process.env.ORGSIM_RUNS ?? '100';
  const cwd = scratch(t, { 'happy.yaml': scenario(`org: org.yaml\n${MANAGED}`, ...HAPPY), 'org.yaml': ORG });
  const { status, stdout } = await orgsim(['explore', 'happy.yaml', '--runs', runs, '--out', 'found'], { cwd, timeout: 0 });
  assert.equal(status, 0, stdout);
  assert.match(stdout, new RegExp(`^${runs} runs with \\d{3,} events .* 0 failed at-least-once\\n$`));
});

test('every kind of trouble can be done on CometD too', async (t) => {
  const polling = 'sender: {eventType: platform-event, channelName: /event/Order__e, transport: cometd}';
  const cwd = scratch(t, { 'happy.yaml': scenario(polling, ...HAPPY) });
  const { status, stdout } = await orgsim(['explore', 'happy.yaml', '--runs', '60', '--standard', 'skyvva'], { cwd });
  assert.equal(status, 0, stdout);
  assert.match(stdout, /^60 runs with/);
});

test('a scenario that gives the sender no event is refused', async (t) => {
  const cwd = scratch(t, {
    'idle.yaml': scenario(ORDERS, START, 'expect: {target: 0}'),
    'astray.yaml': scenario(ORDERS, START, 'create: {object: Account, fields: {Name: A}}', 'expect: {target: 0}'),
  });
  for (const [file, message] of [['idle.yaml', /needs a `start`, and a `create`/], ['astray.yaml', /nothing was judged/]]) {
    const { status, stderr } = await orgsim(['explore', file, '--runs', '3'], { cwd });
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});

const EXPLORE = ['happy.yaml', '--out', 'found', '--runs'];

test("a consumer's loss is found and shrunk, and fails under conform", async (t) => {
  const cwd = scratch(t, { 'happy.yaml': scenario(ORDERS, ...HAPPY) });
  const script = `import consumer
consumer.hand_on = lambda event, sink: (consumer.save(event['event']['replayId']), sink(str(event)))
consumer.main(consumer.call_target)`;
  const [interpreter, option, file] = python('consumer.py');
  const command = ['--', interpreter, option, '-c', script];
  const options = { cwd, env: { PYTHONPATH: path.dirname(file) } };
  const found = await orgsim(['explore', ...EXPLORE, '6', ...command], options);
  assert.equal(found.status, 1, found.stdout + found.stderr);
  const [, saved, steps] = found.stdout.match(/FAIL {2}(\S+) {2}\((\d+) steps/);
  assert.ok(Number(steps) <= 6, found.stdout);
  const again = await orgsim(['conform', '--suite', saved, ...command], options);
  assert.equal(again.status, 1, again.stdout + again.stderr);
  assert.match(again.stdout, /dropped/);
});

test('a sound consumer in a file withstands the trouble', async (t) => {
  const cwd = scratch(t, { 'happy.yaml': scenario(ORDERS, ...HAPPY), 'consumer.json': JSON.stringify({ command: python('consumer.py') }) });
  const { status, stdout, stderr } = await orgsim(['explore', ...EXPLORE, '12', '--consumer', 'consumer.json'], { cwd });
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout, /^12 runs with \d\d+ events .* 0 failed at-least-once\n$/);
});

test('a command is explored with a scenario that lists its transport, and with no other', async (t) => {
  const listing = (feature) => `features: [${feature}]\n${scenario(ORDERS, ...HAPPY)}`;
  const explore = (feature) =>
    orgsim(['explore', ...EXPLORE, '1', '--', ...python('consumer.py')], { cwd: scratch(t, { 'happy.yaml': listing(feature) }) });
  assert.match((await explore('cometd')).stdout, /0 failed at-least-once/);
  assert.match((await explore('pubsub')).stderr, /it needs the feature pubsub/);
});

test('a failure that does not repeat is not kept', async (t) => {
  const cwd = scratch(t, { 'happy.yaml': scenario(ORDERS, ...HAPPY) });
  const script = `import consumer, os
def lose_one(body):
    consumer.call_target(body) if os.path.exists('lost') else open('lost', 'w')
consumer.main(lose_one)`;
  const [interpreter, option, file] = python('consumer.py');
  const args = ['explore', ...EXPLORE, '1', '--', interpreter, option, '-c', script];
  const { status, stdout } = await orgsim(args, { cwd, env: { PYTHONPATH: path.dirname(file) } });
  assert.equal(status, 0, stdout);
  assert.match(stdout, /^1 of the runs failed once but not again/);
  assert.deepEqual(fs.readdirSync(path.join(cwd, 'found')), []);
});

test('a consumer that does not start, or is named wrongly, is refused', async (t) => {
  const cwd = scratch(t, { 'happy.yaml': scenario(ORDERS, ...HAPPY) });
  for (const [args, status, message] of [
    [['--', 'sh', '-c', 'echo no luck; exit 4'], 1, /crash loop.*no luck/s],
    [['true'], 2, /a consumer's command goes after `--`/],
    [['--consumer', 'consumer.json', '--', 'true'], 2, /either a command/],
  ]) {
    const run = await orgsim(['explore', 'happy.yaml', ...args], { cwd });
    assert.equal(run.status, status);
    assert.match(run.stderr, message);
  }
});
