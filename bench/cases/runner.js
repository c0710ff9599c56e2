// The runner: the bundled suite, a long scenario, start-up, reset, control steps and explore.
import fs from 'node:fs';
import path from 'node:path';

import { measure, median, memoryMb, scratch, serve, timed } from '../support.js';

/** @typedef {import('../support.js').Bench} Bench */

const MANAGED = `org:
  extends: default
  managedSubscriptions: {Orders: {topicName: /event/Order__e, defaultReplay: EARLIEST, errorRecoveryReplay: EARLIEST}}
sender: {eventType: platform-event, subscriptionModel: salesforce-managed, managedSubscriptionName: Orders}`;

/** @param {number} count */
const orders = (count) => `${MANAGED}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, count: ${count}, as: all, fields: {Ref__c: "r\${n}"}}
  - expect: {target: ${count}, fates: {delivered: [all]}}`;

/** @param {number} count */
const checked = (count) => `${MANAGED}
steps:
  - start: {}
${Array.from({ length: count }, (_, i) => `  - publish: {channel: /event/Order__e}
  - expect: {target: 1, requests: {target: ${i + 1}}, journal: {call: ${i + 1}}, positions: {committed: ${1001 + i}},
      fates: {delivered: ${i + 1}}, standard: at-least-once}`).join('\n')}`;

/** @param {number} count */
const incurable = (count) => `sender: {channelName: /data/AccountChangeEvent}
steps:
  - start: {}
  - create: {object: Account, count: ${count}, fields: {Name: "A\${n}"}}
  - stop: {}
  - create: {object: Account, fields: {Name: Late}}
  - advance: 80h
  - start: {}
  - expect: {fates: {expired: 0}}`;

/** @param {Bench} bench */
async function suite(bench) {
  const cwd = scratch(bench);
  const some = bench.quick ? ['--filter', 'customer-master/'] : [];
  const wallMs = await timed(['run', ...some], cwd);
  await timed(['run', '--report', 'report', ...some], cwd);
  /** @type {{scenarios: {durationMs: number}[]}} */
  const { scenarios } = JSON.parse(fs.readFileSync(path.join(cwd, 'report/results.json'), 'utf8'));
  const note = `${scenarios.length} scenarios in ${(wallMs / 1000).toFixed(1)} s`;
  bench.row({ work: 'The bundled suite', ours: wallMs / scenarios.length / 5, unit: 's for 200 scenarios', under: 3, note });
  bench.row({ work: 'A bundled scenario (median)', ours: median(scenarios.map((each) => each.durationMs)), unit: 'ms', under: 10 });
}

/** @param {Bench} bench */
async function scenarios(bench) {
  for (const count of bench.quick ? [100] : [2000, 20_000]) {
    const wallMs = await timed(['run', 'a.yaml'], scratch(bench, { 'a.yaml': orders(count) }));
    bench.row({ work: `A scenario with ${count.toLocaleString('en')} events`, ours: (1000 * wallMs) / count, unit: 'µs an event' });
  }
  for (const count of bench.quick ? [30] : [3000, 12_000]) {
    const wallMs = await timed(['run', 'a.yaml'], scratch(bench, { 'a.yaml': checked(count) }));
    bench.row({ work: `Six expectations after each of ${count.toLocaleString('en')} events`, ours: (1000 * wallMs) / count, unit: 'µs an event' });
  }
  for (const count of bench.quick ? [2] : [2, 200]) {
    const cwd = scratch(bench, { 'a.yaml': incurable(count) });
    const failedMs = async (/** @type {string} */ when) => timed(['run', 'a.yaml', '--remedies', when], cwd, 1);
    const ours = (await failedMs('auto')) - (await failedMs('none'));
    bench.row({ work: `The search for remedies where there is none, ${count} events`, ours, unit: 'ms', under: 1500 });
  }
  const runs = bench.quick ? 10 : 1000;
  const guarded = orders(1).replace('sender: {', 'sender: {safeguards: true, ');
  const wallMs = await timed(['explore', 'a.yaml', '--runs', String(runs)], scratch(bench, { 'a.yaml': guarded }));
  const note = `${((1000 * runs) / wallMs).toFixed(0)} runs a second`;
  bench.row({ work: '`explore`, managed subscription', ours: wallMs / runs, unit: 'ms a run', under: 10, note });
}

/** @param {Bench} bench */
async function served(bench) {
  const started = [];
  for (let i = 0; i < (bench.quick ? 1 : 9); i++) started.push(await measure(process.pid, () => serve(bench)));
  const org = started[0].result;
  const note = 'seen by polling every 10 ms';
  bench.row({ work: '`serve`, to the ready line', ours: median(started.map((each) => each.wallMs)), unit: 'ms', under: 50, note });
  bench.row({ work: '`serve`, idle', ours: memoryMb(org.child.pid), unit: 'MB', under: 30 });

  for (const count of bench.quick ? [10] : [10, 10_000]) {
    const creates = [];
    const resets = [];
    for (let i = 0; i < (count > 10 ? 3 : 51); i++) {
      const create = { object: 'Account', count, fields: { Name: 'A${n}' } };
      creates.push((await measure(org.child.pid, () => org.steps({ create }))).cpuMicros / count);
      const reset = async () => (await fetch(`${org.controlUrl}/reset`, { method: 'POST' })).text();
      resets.push((await measure(org.child.pid, reset)).cpuMicros / 1000);
    }
    const size = `${count.toLocaleString('en')} records`;
    bench.row({ work: `A \`create\` step of ${size} in a fresh org`, ours: median(creates), unit: 'µs CPU a record' });
    bench.row({ work: `\`reset\` after ${size}`, ours: median(resets), unit: 'ms CPU', under: count > 10 ? undefined : 3 });
  }
}

/** @param {Bench} bench */
export default async function runner(bench) {
  await served(bench);
  await scenarios(bench);
  await suite(bench);
}
