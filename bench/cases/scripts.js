// The example iFlow, with its two Groovy scripts: the JVM's start, each further message, and a suite in one worker.
import path from 'node:path';

import { root, scratch, timed } from '../support.js';

const iflow = path.join(root, 'examples/iflow/customer-master');

/**
 * Gives the wall time in ms of `scenarios` that each pass `count` changes through the flow.
 * @param {import('../support.js').Bench} bench
 * @param {number} scenarios
 * @param {number} count
 */
function run(bench, scenarios, count) {
  const cases = Object.fromEntries(Array.from({ length: scenarios }, (_, index) => [`case ${index}`, {}]));
  const steps = [
    { start: {} },
    { create: { object: 'Account', count, fields: { Name: 'Customer ${n}', Phone: '+49-30-${n}' } } },
    { expect: { fates: { delivered: count } } },
  ];
  const cwd = scratch(bench, { 'story.yaml': JSON.stringify({ name: 'Changes', flow: { iflow }, cases, steps }) });
  return timed(['run', '--allow-exec', '--jobs', '1', 'story.yaml'], cwd);
}

/** @param {import('../support.js').Bench} bench */
export default async function (bench) {
  const first = await run(bench, 1, 1);
  bench.row({ work: 'An iFlow with two Groovy scripts: the first message', ours: first, unit: 'ms', under: 3000 });
  if (bench.quick) return;
  const count = 10_000;
  const each = (1000 * ((await run(bench, 1, count)) - first)) / count;
  const note = 'with both scripts, the org, the call to the target and the checker';
  bench.row({ work: 'The same: each further message', ours: each, unit: 'µs', under: 1000, note });
  bench.row({ work: 'The same: ten scenarios', ours: await run(bench, 10, 1), unit: 'ms', under: 5000 });
}
