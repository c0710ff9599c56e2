// `orgsim send` over TLS: consuming each transport into JSON or XML, beside the npm Pub/Sub client on the same stream.
import assert from 'node:assert/strict';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { environment, ORDERS, sendFile, sending } from '../../tests/e2e/send-support.js';
import { cpuMicros, launch, measure, memoryMb, root, serve, until } from '../support.js';

/** @typedef {import('../support.js').Bench} Bench */

const UNIT = 'µs CPU an event';

/**
 * An org, and a way to publish events whose payloads have 200 bytes.
 * @param {Bench} bench
 */
async function startOrg(bench) {
  const org = await serve(bench);
  /** @param {number} count */
  const publish = async (count) => {
    for (let left = count; left > 0; left -= 50_000)
      await org.steps({ publish: { channel: ORDERS, count: Math.min(left, 50_000), fields: { Ref__c: 'x'.repeat(168), Qty__c: 2 } } });
  };
  return { org, publish };
}

/** @param {number} pid */
async function becomesIdle(pid) {
  for (let before = -1; before !== cpuMicros(pid); await sleep(700)) before = cpuMicros(pid);
}

/**
 * One long poll, since the end of a poll says how many events it had.
 * @param {Bench} bench
 * @param {object} settings
 * @param {number} count
 */
async function ours(bench, settings, count) {
  const { org, publish } = await startOrg(bench);
  const sender = { channelName: ORDERS, replayIdApproach: 'earliest', operation: 'polling', pollWaitTime: '1h', ...settings };
  const child = await sending(bench, ['--once', sendFile(bench, { sender, flow: { steps: [] } })], environment(org));
  const pid = Number(child.pid);
  const cost = await measure(pid, () => publish(count).then(() => becomesIdle(pid)));
  const note = `${memoryMb(pid, 'peak').toFixed(0)} MB`;
  child.kill();
  assert.match((await child.done).stderr, new RegExp(`${count} records in ${count} messages, of which 0 failed`));
  org.child.kill();
  return { ours: cost.cpuMicros / count, unit: UNIT, note };
}

/**
 * @param {Bench} bench
 * @param {number} count
 */
async function npmClient(bench, count) {
  const { org, publish } = await startOrg(bench);
  const env = { ...environment(org), ORGSIM_LOGIN_URL: org.loginUrl, ORGSIM_CHANNEL: ORDERS, ROUND: String(count) };
  const child = launch(process.execPath, [path.join(root, 'bench/peers/pubsub-client.js')], { env });
  bench.after(() => child.kill());
  /** @param {number} number */
  const round = (number) => publish(count).then(() => until(() => child.out.includes(`${number * count}\n`), 'the npm client'));
  await round(1); // warms it up
  const cost = await measure(Number(child.pid), () => round(2));
  child.kill();
  return cost.cpuMicros / count;
}

/** @param {Bench} bench */
export default async function (bench) {
  const count = bench.quick ? 500 : 100_000;
  const theirs = await npmClient(bench, count);
  bench.row({ work: 'Consume Pub/Sub and produce JSON', ...(await ours(bench, {}, count)), peer: 'npm client', theirs, times: 5 });
  if (!bench.quick) bench.row({ work: 'Consume Pub/Sub, ten times as many', ...(await ours(bench, {}, 10 * count)) });
  bench.row({ work: 'Consume Pub/Sub and produce XML', ...(await ours(bench, { payloadFormat: 'xml' }, count)) });
  bench.row({ work: 'Consume CometD and produce JSON', ...(await ours(bench, { transport: 'cometd' }, count)) });
}
