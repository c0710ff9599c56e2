// `orgsim send` as an outside process.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { conform } from './conform-support.js';
import { program } from './support.js';

test('it does what the guide says', async (t) => {
  const run = await conform(t, ['--standard', 'skyvva', '--within', '60s', '--', program, 'send']);
  assert.equal(run.status, 0, run.text);
  assert.deepEqual(run.judged('skipped'), ['CONSUMER-RUNS-EVERY-NIGHT']);
});

test('it is not at-least-once, just where the guide documents a loss', async (t) => {
  const run = await conform(t, ['--features', 'pubsub,cdc,managed', '--jobs', '8', '--within', '10s', '--', program, 'send']);
  const failure = (id) => JSON.stringify(run.results.scenarios.find((each) => each.failure && each.covers.includes(id)).failure);
  const documented = {
    'CONSUMER-SAVES-AFTER-PROCESSING': /subscribed again from a position that had passed it/,
    'CONSUMER-SURVIVES-ANY-CRASH': /killed at crash point/,
    'CONSUMER-RETRIES-THE-TARGET': /answered 503.*a later event/,
    'CONSUMER-RETRIES-A-THROTTLED-CALL': /answered 429.*a later event/,
    'CONSUMER-TIMES-OUT-THE-TARGET': /without an answer.*a later event/,
    'CONSUMER-OUTLASTS-THE-TARGET': /without an answer.*a later event/,
    'CONSUMER-FALLS-BACK-TO-EARLIEST': /Latest fallback/,
  };
  assert.equal(run.status, 1);
  assert.deepEqual(run.judged('fail'), Object.keys(documented), run.text);
  for (const [id, cause] of Object.entries(documented)) assert.match(failure(id), cause);
  assert.deepEqual(run.judged('warning'), ['CONSUMER-PASSES-A-BROKEN-EVENT']);
  assert.match(JSON.stringify(run.results), /undecodable event was skipped/);
});
