// The runner: the bundled suite, a long scenario, start-up, reset, control steps and explore.
import fs from 'node:fs';
import path from 'node:path';

import { earlier, measure, median, memoryMb, orgsim, scratch, serve, timed } from '../support.js';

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

/**
 * The median wall time of a command in turns with the earlier build, if there is one, and divided by `count`.
 * @param {Bench} bench
 * @param {{args: string[], earlierArgs?: string[], cwd: string, count: number}} work
 */
async function besideEarlier(bench, { args, earlierArgs = args, cwd, count }) {
  const ours = [];
  const theirs = [];
  for (let i = 0; i < (bench.quick ? 1 : 3); i++) {
    ours.push((await timed(args, cwd)) / count);
    if (earlier) theirs.push((await timed(earlierArgs, cwd, 0, earlier)) / count);
  }
  return { ours: median(ours), peer: 'earlier build', theirs: earlier ? median(theirs) : undefined };
}

/**
 * @param {string} cwd
 * @returns {{file: string, status: string, durationMs: number}[]}
 */
const reported = (cwd) => JSON.parse(fs.readFileSync(path.join(cwd, 'report/results.json'), 'utf8')).scenarios;

/**
 * Times the files of the earlier build's bundled suite that pass on both builds.
 * @param {Bench} bench
 * @param {string} checkout the earlier build's
 */
async function earlierSuite(bench, checkout) {
  const cwd = scratch(bench);
  await timed(['run', '--report', 'report'], cwd, 0, earlier);
  const files = [...new Set(reported(cwd).map((each) => path.resolve(checkout, each.file)))];
  await orgsim(['run', ...files, '--remedies', 'none', '--report', 'report'], { cwd });
  const failing = new Set(reported(cwd).filter((each) => each.status !== 'passed').map((each) => each.file));
  const count = reported(cwd).filter((each) => !failing.has(each.file)).length;
  const timing = await besideEarlier(bench, { args: ['run', ...files.filter((file) => !failing.has(file))], cwd, count });
  bench.row({ work: `${count} scenarios of the earlier build`, ...timing, unit: 'ms a scenario', times: 2 });
}

/** @param {Bench} bench */
async function suite(bench) {
  const cwd = scratch(bench);
  const some = bench.quick ? ['--filter', 'customer-master/'] : [];
  const wallMs = await timed(['run', ...some], cwd);
  await timed(['run', '--report', 'report', ...some], cwd);
  const scenarios = reported(cwd);
  const note = `${scenarios.length} scenarios in ${(wallMs / 1000).toFixed(1)} s`;
  bench.row({ work: 'The bundled suite', ours: wallMs / scenarios.length / 5, unit: 's for 200 scenarios', under: 3, note });
  bench.row({ work: 'A bundled scenario (median)', ours: median(scenarios.map((each) => each.durationMs)), unit: 'ms', under: 10 });
}

/** @param {Bench} bench */
async function scenarios(bench) {
  for (const count of bench.quick ? [100] : [2000, 20_000]) {
    const cwd = scratch(bench, { 'a.yaml': orders(count) });
    const timing = await besideEarlier(bench, { args: ['run', 'a.yaml'], cwd, count: count / 1000 });
    bench.row({ work: `A scenario with ${count.toLocaleString('en')} events`, ...timing, unit: 'µs an event', times: 2.5 });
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
  // Release 0.1.0 always has the safeguards, and no setting for them.
  const cwd = scratch(bench, { 'a.yaml': orders(1).replace('sender: {', 'sender: {safeguards: true, '), 'b.yaml': orders(1) });
  const explore = (/** @type {string} */ file) => ['explore', file, '--runs', String(runs)];
  const timing = await besideEarlier(bench, { args: explore('a.yaml'), earlierArgs: explore('b.yaml'), cwd, count: runs });
  const note = `${(1000 / timing.ours).toFixed(0)} runs a second`;
  bench.row({ work: '`explore`, managed subscription', ...timing, unit: 'ms a run', times: 2, note });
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
  if (earlier) await earlierSuite(bench, path.resolve(earlier, '../..'));
}
