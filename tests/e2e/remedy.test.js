// A remedy is proved by running the scenario again, and is reported only if that passes.
import assert from 'node:assert/strict';
import test from 'node:test';

import { run } from './run-support.js';
import { orgsim } from './support.js';

const ORDERS = { channelName: '/event/Order__e' };
const ACCOUNTS = { channelName: '/data/AccountChangeEvent' };
const MANAGED = { subscriptionModel: 'salesforce-managed', managedSubscriptionName: 'AccountChangesToCustomerMaster' };
const [start, stop] = [{ start: {} }, { stop: {} }];
const order = (count = 1) => ({ publish: { channel: '/event/Order__e', count, fields: { Ref__c: 'r${n}' } } });
const account = { create: { object: 'Account', fields: { Name: 'Elbtal' } } };
const refusal = { fault: { at: 'target', reply: { status: 500 } } };
const once = { expect: { standard: 'at-least-once' } };
const weekend = (write) => [start, write, stop, { advance: '48h' }, write, { advance: '30h' }, start, once];

/** name: [the scenario, what its first remedy says or null, what its advice says] */
const failures = {
  weekend: [{ sender: ORDERS, steps: weekend(order()) },
    /^Set "Replay Preset for Invalid Replay ID" to Earliest \(`replayPresetForInvalidReplayId: earliest`\): 2 of 2 then arrive\.$/],
  'first-event': [{ sender: ORDERS, steps: [order(2), start, stop, order(), start, once] },
    /^Set "Replay Id Approach" to Earliest .*: 3 of 3 then arrive\. That includes 2 that were not owed before\.$/],
  labels: [{ sender: { 'Channel Name': '/event/Order__e', 'Replay Id Approach': 'Earliest', 'Subscription Behaviour On Reset': 'Replay from UI configured value' },
    steps: [start, order(3), { restart: {} }, { expect: { standard: 'at-most-once' } }] }, /Replay from last processed message.*3 of 3 then arrive, each once/],
  retry: [{ sender: ORDERS, steps: [start, refusal, order(2), { wait: '5m' }, once] }, /`flow: retry`\): 2 of 2 then arrive, but no longer in order\./],
  'own-flow': [{ sender: { channelName: '/data/ChangeEvents' }, flow: 'customer-master', steps: [start, refusal, account, { wait: '5m' }, once] }, /`enqueue: retry`/],
  managed: [{ sender: ACCOUNTS, steps: [start, account, { fault: { at: 'target', delay: '1m', phase: 'before' } }, account, { kill: {} }, start, { wait: '5m' }, once] },
    /"Subscription Model" to Salesforce-managed/],
  pair: [{ sender: ORDERS, steps: [start, refusal, order(), { wait: '5m' }, ...weekend(order()).slice(1)] }, /to Earliest \(.*\), and retry failed messages/],
  'in-the-org': [{ sender: MANAGED, steps: [start, stop, account, start, once] }, /Client-managed.*, and |, and set "Subscription Model"/,
    /A change in the org makes it pass\. Set `defaultReplay: EARLIEST`/],
  channels: [{ sender: [{ name: 'a', ...ACCOUNTS }, { name: 'b', ...ORDERS }], steps: weekend(order()) }, /^On the channel b, set "Replay Preset/],
  'both-channels': [{ sender: [{ name: 'a', ...ORDERS }, { name: 'p', https: '/p' }, { name: 'b', ...ORDERS, transport: 'cometd' }], steps: weekend(order()) },
    /^On the channels a and b, set "Replay Preset.*4 of 4/],
  format: [{ sender: { ...ACCOUNTS, payloadFormat: 'xml' }, flow: 'customer-master', steps: [start, account, once] }, /^Set "Payload Format" to JSON/],
  login: [{ sender: ORDERS, steps: [{ fault: { at: 'oauth.token', when: { grant_type: 'password' }, reply: { status: 400 }, times: 'always', optional: true } },
    start, order(), once] }, /^Set "OAuth2 Flow" to Client Credential/],
  loop: [{ sender: ACCOUNTS, flow: { steps: [{ salesforce: { operation: 'create', ...account.create } }] }, steps: [start, account, once] }, null, /^$/],
  expired: [{ sender: ORDERS, steps: [start, order(), stop, order(), { advance: '80h' }, start, { expect: { fates: { delivered: 2 } } }] }, null,
    /\d\d changes .* were tried, singly and in pairs, and none makes the scenario pass\.\nNo replay brings back .*\nA query .* Any other event has to be published again\.$/],
  'no-time': [{ sender: ORDERS, steps: [start, refusal, order(), once] }, null, /nothing is lost by the end of the run, though the scenario still fails\. Retry .* 1 is still pending/],
  long: [{ sender: ORDERS, steps: [start, refusal, order(1200), { expect: { target: 0 } }] }, null, /: \d changes? .*\nThe search reached its limit/],
};

const asFiles = (stories) => Object.fromEntries(stories.map(([name, story]) => [`${name}.json`, JSON.stringify(story)]));

test('each remedy makes its scenario pass, and where there is none that is said', async (t) => {
  const { results, stdout, stderr, folder } = await run(t, asFiles(Object.entries(failures).map(([name, [story]]) => [name, story])));
  assert.ok(results, stderr);
  const cured = [];
  for (const [name, [story, says, advises]] of Object.entries(failures))
    await t.test(name, () => {
      const { status, remedies, advice } = results.scenarios.find((each) => each.id === name);
      assert.equal(status, 'failed');
      if (says) assert.match(remedies[0]?.text ?? advice, says);
      else assert.deepEqual(remedies, []);
      if (advises) assert.match(advice ?? '', advises);
      remedies.forEach(({ text, sender, flow = story.flow, channel, channels = channel && [channel] }, i) => {
        const lay = (own) => (!channels || channels.includes(own.name) ? { ...own, ...sender } : own);
        assert.ok(stdout.includes(text) && !('safeguards' in sender));
        cured.push([`${name}-${i}`, { ...story, flow, sender: channels ? story.sender.map(lay) : lay(story.sender) }]);
      });
    });
  const again = await run(t, asFiles(cured));
  assert.equal(again.status, 0, again.stdout + again.stderr);

  const explained = await orgsim(['explain', 'report/journals/weekend.jsonl', '1002'], { cwd: folder });
  assert.ok(explained.stdout.includes(`Remedy: ${results.scenarios.find((each) => each.id === 'weekend').remedies[0].text}`), explained.stdout);
});

test('a flow that runs commands is run again only on request', async (t) => {
  const echo = "require('readline').createInterface({input: process.stdin}).on('line', (line) => console.log(JSON.stringify({id: JSON.parse(line).id})))";
  const files = asFiles([['a', { sender: ORDERS, flow: { steps: [{ exec: ['node', '-e', echo] }, { http: {} }] }, steps: weekend(order()) }]]);
  const [unasked] = (await run(t, files, '--allow-exec')).results.scenarios;
  assert.deepEqual(unasked.remedies, []);
  assert.match(unasked.advice, /The flow runs commands/);
  assert.match((await run(t, files, '--allow-exec', '--remedies', 'all')).results.scenarios[0].remedies[0].text, /Earliest/);
});

test('a failure without a loss has no remedies', async (t) => {
  const [result] = (await run(t, asFiles([['a', { sender: ORDERS, steps: [start, order(), { expect: { target: 2 } }] }]]))).results.scenarios;
  assert.deepEqual([result.remedies, result.advice], [[], undefined]);
});

test('a check that finds nothing because nothing was owed says why', async (t) => {
  const arrives = { expect: { target: 1 } };
  for (const [steps, advice] of [
    [[order(), arrives], /^The sender had not been started/],
    [[order(), start, arrives], /^The sender was owed none of the events/],
    [[start, account, { expect: { fates: { delivered: 1 } } }], /^The sender was owed none of the events/],
    [[start, arrives], /^$/],
    [[start, order(2), arrives], /^$/],
    [[order(), { expect: { records: { Account: 1 } } }], /^$/],
  ]) {
    const { status, results } = await run(t, JSON.stringify({ sender: ORDERS, steps }));
    assert.equal(status, 1);
    assert.match(results.scenarios[0].advice ?? '', advice, JSON.stringify(steps));
  }
});
