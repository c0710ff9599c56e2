// Sound consumers pass the whole suite.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { conform, example, flawed } from './conform-support.js';
import { launch, program, root } from './support.js';

async function assertSound(t, args, least, warnings = []) {
  const run = await conform(t, args, { timeout: 900_000 });
  assert.equal(run.status, 0, run.text);
  assert.deepEqual(run.judged('warning'), warnings);
  assert.ok(run.judged('pass').length >= least, run.text);
}

// That client does not pass on the replay ID of a keep-alive.
test('the example on the npm Pub/Sub client', (t) =>
  assertSound(t, ['--features', 'pubsub,cdc', '--', ...example('pubsub.js')], 29, ['CONSUMER-SAVES-KEEP-ALIVES']));

test('the example on jsforce streaming', (t) => assertSound(t, ['--features', 'cometd,cdc', '--', ...example('streaming.js')], 23));

test('the flawed consumer without a flaw', (t) =>
  assertSound(t, ['--features', 'pubsub,cometd,cdc,managed,query', '--', ...flawed], 32));

test('a nightly job', (t) => assertSound(t, ['--features', 'nightly', '--', ...flawed, 'nightly'], 3));

test('a consumer that saves first and never retries is at-most-once', (t) =>
  assertSound(t, ['--standard', 'at-most-once', '--', ...flawed, 'position-on-receipt', 'target-not-retried'], 17));

test('the example that drives the control API', async () => {
  const file = path.join(root, 'examples/control/orders.test.js');
  const run = await launch(process.execPath, [file], { env: { ORGSIM: program, NODE_TEST_CONTEXT: '' } }).done;
  assert.equal(run.status, 0, run.stdout + run.stderr);
  assert.match(run.stdout, /pass 1/);
});
