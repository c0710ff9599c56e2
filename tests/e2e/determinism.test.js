// One scenario and seed give one journal, byte for byte, however many jobs there are and however busy the machine
// is. ORGSIM_RUNS=200 makes it the long version.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import test from 'node:test';

import { launch, orgsim, scratch } from './support.js';

const runs = Number(process.env.ORGSIM_RUNS ?? 3);

/** A digest of each journal of a run, by file name. */
async function digests(report, ...args) {
  const { status, stdout } = await orgsim(['run', '--report', report, ...args]);
  assert.equal(status, 0, stdout.replace(/^PASS .*\n/gm, ''));
  const folder = path.join(report, 'journals');
  const digest = (name) => createHash('sha256').update(fs.readFileSync(path.join(folder, name))).digest('hex');
  return Object.fromEntries(fs.readdirSync(folder).map((name) => [name, digest(name)]));
}

test(`${runs} runs of the bundled scenarios under load give the same journals`, async (t) => {
  const folder = scratch(t);
  const first = await digests(path.join(folder, 'first'), '--jobs', '1');
  assert.ok(Object.keys(first).length > 100);
  for (let i = 0; i < Math.min(os.availableParallelism(), 4); i++) {
    const load = launch(process.execPath, ['-e', 'for (;;);'], { timeout: 0 });
    t.after(() => (load.kill(), load.done));
  }
  for (let run = 1; run < runs; run++) {
    const again = await digests(path.join(folder, 'again'), '--jobs', String(2 + (run % 3)));
    const differing = Object.keys(first).filter((name) => first[name] !== again[name]);
    assert.deepEqual(differing, [], `run ${run + 1}`);
  }
});

test('another seed gives other journals, and the same verdicts', async (t) => {
  const folder = scratch(t);
  const some = ['--filter', 'customer-master/'];
  assert.notDeepEqual(await digests(path.join(folder, 'a'), ...some), await digests(path.join(folder, 'b'), ...some, '--seed', '7'));
});
