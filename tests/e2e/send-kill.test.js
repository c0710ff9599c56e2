// `orgsim send` is killed with SIGKILL at 50 random moments, while events keep coming and the target refuses a few.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { environment, ORDERS, sendFile, target } from './send-support.js';
import { orgsim, serve, start, until } from './support.js';

const KILLS = 50;
const BURST = 60;

const refsIn = (text) => text.match(/order-\d+-\d+/g) ?? [];

/** Gives the events that never reached the target, and the send file. `settled` says when the last run may end. */
async function killRepeatedly(t, sender, settled) {
  let calls = 0;
  const refused = new Set();
  const answer = (body) => {
    const [ref] = refsIn(body);
    if (++calls % 500 !== 0 || refused.has(ref)) return 200;
    refused.add(ref);
    return 500;
  };
  const [org, { url, accepted }] = await Promise.all([serve(t), target(t, answer)]);
  await org.steps({ define: { managedSubscriptions: { Orders: { topicName: ORDERS, defaultReplay: 'EARLIEST' } } } });
  const file = sendFile(t, { sender, targetUrl: url });
  const published = [];
  const publish = (round, count) => {
    for (let n = 1; n <= count; n++) published.push(`order-${round}-${n}`);
    return org.steps({ publish: { channel: ORDERS, count, fields: { Ref__c: `order-${round}-\${n}` } } });
  };

  for (let round = 0; round < KILLS; round++) {
    await publish(round, BURST);
    const moment = calls + 1 + Math.floor(Math.random() * BURST);
    const child = start(t, ['send', file], { env: environment(org) });
    // One kill in five comes while it is still starting.
    if (round % 5 === 4) await sleep(Math.random() * 80);
    else await until(() => calls >= moment || child.exitCode !== null, 'deliveries');
    child.kill('SIGKILL');
    assert.equal((await child.done).signal, 'SIGKILL', child.err);
  }

  await publish(KILLS, 1);
  const last = start(t, ['send', file], { env: environment(org) });
  const missing = () => {
    const arrived = new Set(accepted.flatMap(refsIn));
    return published.filter((ref) => !arrived.has(ref));
  };
  await until(() => settled(missing(), published.at(-1), refused), 'the last run to catch up');
  last.kill('SIGTERM');
  assert.equal((await last.done).status, 0);
  t.diagnostic(`${published.length} events, ${accepted.length} accepted calls, ${missing().length} left to the message log`);
  return { missing, resend: (...args) => orgsim(['resend', file, '--all', ...args], { env: environment(org) }) };
}

describe('SIGKILL under load', { concurrency: true }, () => {
  test('a managed subscription loses nothing', async (t) => {
    const sender = { subscriptionModel: 'salesforce-managed', managedSubscriptionName: 'Orders', concurrency: 4 };
    const { missing } = await killRepeatedly(t, sender, (left) => left.length === 0);
    assert.deepEqual(missing(), []);
  });

  test('on a client-managed one, each event is delivered or in the message log, and can be sent again', async (t) => {
    const sender = { channelName: ORDERS, replayIdApproach: 'earliest', concurrency: 4 };
    const { missing, resend } = await killRepeatedly(t, sender, (left, last, refused) => !left.includes(last) || refused.has(last));
    const logged = new Set(refsIn((await resend('--show')).stdout));
    assert.ok(missing().length > 0);
    assert.deepEqual(missing().filter((ref) => !logged.has(ref)), []);
    await resend();
    await resend(); // for one that the target chose to refuse
    assert.deepEqual(missing(), []);
  });
});
