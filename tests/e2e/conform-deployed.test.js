// Consumers as they are deployed: under a supervisor, with a mapping or a database of their own, and slow.
import assert from 'node:assert/strict';
import path from 'node:path';
import { describe, test } from 'node:test';

import { conform, flawed, only } from './conform-support.js';
import { root, scratch } from './support.js';

const filters = (...ids) => ids.flatMap((id) => ['--filter', id]);
const ran = (run) => run.results.scenarios.filter((each) => each.status !== 'skipped' || each.notJudged);
const contents = filters('hard-values', 'cleared-fields', 'delete-looks-different', 'diff-field');
const jsforce = [process.execPath, path.join(root, 'tests/consumers/jsforce-manual.js')];

function described(t, description) {
  return ['--consumer', path.join(scratch(t, { 'consumer.json': JSON.stringify(description) }), 'consumer.json')];
}

const database = (...flaws) => ({
  command: [...flawed, ...flaws],
  env: { TABLE: 'table' },
  features: ['cometd'],
  reset: ['sh', '-c', ': > table'],
  observe: ['cat', 'table'],
  breakSink: ['touch', 'table.broken'],
  mendSink: ['rm', 'table.broken'],
});

describe('conform', { concurrency: 4 }, () => {
  for (const mapping of ['enveloped', 'few-fields', 'xml', 'form', 'csv'])
    test(`a sound consumer may reshape events: ${mapping}`, async (t) => {
      const run = await conform(t, ['--features', 'cometd,cdc', ...contents, '--', ...flawed, mapping]);
      assert.equal(run.status, 0, run.text);
      assert.match(run.stdout, /Fields judged: .*Ref__c/);
      assert.match(run.stdout, mapping === 'few-fields' ? /never found .*Qty__c/ : /\b5 passed/);
    });

  test('its own IDs and counters do not hide a lost clear', async (t) => {
    const run = await conform(t, ['--features', 'cometd,cdc', ...only('cleared-fields'), '--', ...flawed, 'clears-lost', 'enveloped']);
    assert.equal(run.stdout.match(/The clear of/g)?.length, 5, run.text);
  });

  test('a field under handsOn must arrive', async (t) => {
    const file = described(t, { command: [...flawed, 'few-fields'], features: ['cometd'], handsOn: ['Ref__c', 'Qty__c'] });
    const run = await conform(t, [...file, ...only('hard-values')]);
    assert.equal(run.status, 1, run.text);
    assert.match(run.stdout, /Qty__c must be handed on/);
  });

  test('one that exits is restarted, unless its file says that nothing would', async (t) => {
    const command = [...flawed, 'exits-on-error'];
    const run = await conform(t, ['--features', 'cometd', ...filters('token-revoked', 'subscription for a while'), '--', ...command]);
    assert.deepEqual(ran(run).map((each) => [each.status, each.restarts > 0]), Array(2).fill(['passed', true]), run.text);
    const alone = await conform(t, [...described(t, { command, features: ['cometd'], restarts: 0 }), ...only('token-revoked')]);
    assert.equal(ran(alone)[0].failure.message, 'The consumer exited with status 1.');
  });

  test('where time ran out, it says so and gives no remedy', async (t) => {
    const run = await conform(t, ['--features', 'cometd', '--within', '1s', ...only('unknown-client'), '--', ...flawed, 'long-pause']);
    assert.match(run.stdout, /Time ran out: after 1s.*Last seen.*a longer --within.*To run it again: orgsim conform .*--filter unknown-client -- .* long-pause/s);
    assert.doesNotMatch(run.stdout, /Remedy/);
  });

  test('one that has not come back in an hour is not told to wait longer', async (t) => {
    const run = await conform(t, ['--features', 'cometd', ...only('unknown-client'), '--', ...flawed, 'never-reconnects']);
    assert.match(run.stdout, /Time ran out: after 1h/);
    assert.doesNotMatch(run.stdout, /--within/);
  });

  test('a position that is saved late is waited for', async (t) => {
    const flaws = ['position-on-a-timer', 'subscribe-reply-ignored'];
    const run = await conform(t, ['--features', 'cometd', '--within', '3s', ...only('replay-id-expired'), '--', ...flawed, ...flaws]);
    assert.deepEqual(run.judged('fail'), ['CONSUMER-GIVES-UP-STALE-ID'], run.text);
  });

  test('a scenario whose trouble did not happen is not judged', async (t) => {
    const run = await conform(t, [...only('replay-ids-grow'), '--', ...flawed, 'restarts-at-earliest']);
    assert.match(run.stdout, /SKIP .*not judged: it never happened that the consumer resumed from a replay ID/);
    assert.equal(run.results.summary.passed, 0);
  });

  test('jsforce alone meets the maintenance page at its SOAP login, and has no fallback', async (t) => {
    const run = await conform(t, ['--within', '8s', ...filters('maintenance-page', 'replay-id-expired'), '--', ...jsforce]);
    assert.deepEqual(run.judged('pass'), ['CONSUMER-SURVIVES-MAINTENANCE'], run.text);
    assert.deepEqual(run.judged('fail'), ['CONSUMER-GIVES-UP-STALE-ID']);
  });

  const sinkTrouble = filters('killed-while-processing', 'target-fails-once');

  test('a sound consumer with a database passes kills and a broken sink', async (t) => {
    const run = await conform(t, [...described(t, database()), ...sinkTrouble, ...filters('killed-in-a-burst', 'hard-values')]);
    assert.deepEqual(ran(run).map((each) => each.status), Array(4).fill('passed'), run.text);
  });

  test('one that saves its position on receipt and never retries does not', async (t) => {
    const run = await conform(t, [...described(t, database('position-on-receipt', 'target-not-retried')), '--within', '3s', ...sinkTrouble]);
    assert.deepEqual(run.judged('fail'), ['CONSUMER-SAVES-AFTER-PROCESSING', 'CONSUMER-RETRIES-THE-TARGET'], run.text);
  });

  test('a sink that stays broken finds a limit on retries, and harms no other scenario under --jobs', async (t) => {
    const lock = { reset: ['sh', '-c', 'mkdir lock && : > table && sleep 0.5 && rmdir lock'] };
    const run = await conform(t, [...described(t, { ...database('target-given-up'), ...lock }), '--jobs', '2', ...filters('silent-poll', 'target-is-down')]);
    assert.deepEqual([run.judged('pass'), run.judged('fail')], [['CONSUMER-NOTICES-SILENCE'], ['CONSUMER-OUTLASTS-THE-TARGET']], run.text);
  });

  test('crash points find that position, with no target', async (t) => {
    const run = await conform(t, [...described(t, database('position-on-receipt')), ...only('crash-points')]);
    assert.deepEqual(run.judged('fail'), ['CONSUMER-SURVIVES-ANY-CRASH'], run.text);
    assert.match(run.stdout, /killed at crash point \d, just before a write to /);
  });

  test('a kill in a burst finds that position too', async (t) => {
    const run = await conform(t, [...described(t, database('position-on-receipt')), '--within', '3s', ...only('killed-in-a-burst')]);
    assert.deepEqual(run.judged('fail'), ['CONSUMER-SAVES-AFTER-PROCESSING'], run.text);
  });
});
