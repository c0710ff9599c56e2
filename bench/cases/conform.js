// The default conformance suite against the Node example.
import path from 'node:path';

import { orgsim, root } from '../support.js';

/** @param {import('../support.js').Bench} bench */
export default async function (bench) {
  const few = bench.quick ? ['--filter', 'events-arrive'] : [];
  const started = performance.now();
  const run = await orgsim(['conform', ...few, '--', process.execPath, path.join(root, 'examples/consumers/pubsub.js')]);
  if (run.status !== 0) throw new Error(run.stdout + run.stderr);
  const note = run.stdout.match(/\d+ passed/)?.[0];
  bench.row({ work: 'conform, against the Node example', ours: (performance.now() - started) / 1000, unit: 's', under: 40, note });
}
