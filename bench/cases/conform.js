// The default conformance suite against the Node example.
import path from 'node:path';

import { conformCost, root } from '../support.js';

/** @param {import('../support.js').Bench} bench */
export default async function (bench) {
  const few = bench.quick ? ['--filter', 'events-arrive'] : [];
  const { seconds, cpu, passed } = await conformCost([...few, '--', process.execPath, path.join(root, 'examples/consumers/pubsub.js')]);
  const note = `${passed} passed; ${cpu.toFixed(0)} s CPU`;
  bench.row({ work: 'conform, against the Node example', ours: seconds, unit: 's', under: 60, note });
}
