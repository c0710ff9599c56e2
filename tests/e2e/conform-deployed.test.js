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
  for (const mapping of ['enveloped', 'few-fields', 'xml', 'form', 'csv', 'sql', 'base64', 'gzip'])
    test(`a sound consumer may reshape events: ${mapping}`, async (t) => {
      const run = await conform(t, ['--features', 'cometd,cdc', ...contents, '--', ...flawed, mapping]);
      assert.equal(run.status, 0, run.text);
      assert.match(run.stdout, /Fields judged: .*Ref__c/);
      assert.match(run.stdout, mapping === 'few-fields' ? /never found .*Qty__c/ : /\b5 passed/);
    });

  const conversions = [
    ['with-offset', /^PASS/],
    ['decimal-comma', /^PASS/],
    ['day-only', /^WARN.*\n +The consumer hands on Due__c in a form of which only the day could be read\./],
    ['epoch-seconds', /^WARN.*\n +The consumer hands on Due__c without milliseconds\./],
    ['local-time', /^WARN.*\n +The consumer hands on Due__c in a local time whose zone is not named\./],
    ['upper-case', /^WARN.*\n +The consumer hands on Ref__c, Note__c, Code__c with the case of letters changed\./],
  ];
  for (const [mapping, says] of conversions)
    test(`a conversion passes, and what it loses is told: ${mapping}`, async (t) => {
      const run = await conform(t, ['--features', 'cometd', ...only('hard-values'), '--', ...flawed, mapping]);
      assert.equal(run.status, 0, run.text);
      assert.match(run.stdout, says);
      assert.match(run.stdout, /Fields judged: Ref__c.*Due__c/);
    });

  test('a conversion hides no damage', async (t) => {
    const run = await conform(t, ['--features', 'cometd', ...only('hard-values'), '--', ...flawed, 'upper-case', 'emoji-lost']);
    assert.match(run.stdout, /^FAIL.*\n.*"unicode", Ref__c did not arrive whole/);
  });

  for (const mapping of ['ids-in-a-form', 'ids-on-lines'])
    test(`a record ID is found behind an escape: ${mapping}`, async (t) => {
      const run = await conform(t, ['--features', 'cometd,cdc', ...only('merged-change'), '--', ...flawed, mapping]);
      assert.deepEqual(run.judged('pass'), ['CONSUMER-EVERY-RECORD'], run.text);
    });

  for (const form of ['in-hex', 'in-base64', 'as-one-number'])
    test(`an event that does not decode may be reported by its replay ID ${form}`, async (t) => {
      const run = await conform(t, [...only('broken-event'), '--', ...flawed, `replay-id-${form}`]);
      assert.deepEqual(run.judged('pass'), ['CONSUMER-PASSES-A-BROKEN-EVENT'], run.text);
    });

  for (const mapping of ['ids-only', 'undelete-as-create', 'reconciles gap-as-update'])
    test(`a change type may be left out where that loses nothing: ${mapping}`, async (t) => {
      const run = await conform(t, ['--features', 'cometd,cdc', ...only('delete-looks-different'), '--', ...flawed, ...mapping.split(' ')]);
      assert.deepEqual(run.judged('pass'), ['CONSUMER-CHANGE-TYPES-DIFFER'], run.text);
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

  test('the pause before a restart grows while the target takes nothing', async (t) => {
    const run = await conform(t, ['--features', 'cometd', ...only('target-is-down'), '--', ...jsforce]);
    assert.ok(ran(run)[0].restarts < 20, run.text);
    assert.equal(ran(run)[0].notJudged, undefined);
  });

  test('where time ran out, it says so and gives no remedy', async (t) => {
    const run = await conform(t, ['--features', 'cometd', '--within', '1s', ...only('unknown-client'), '--', ...flawed, 'long-pause']);
    assert.match(run.stdout, /Time ran out: after 1s.*Last seen.*a longer --within.*To run it again: orgsim conform .*--filter unknown-client -- .* long-pause/s);
    assert.doesNotMatch(run.stdout, /Remedy/);
  });

  test('one that has not come back in an hour is not told to wait longer', async (t) => {
    const run = await conform(t, ['--features', 'cometd', ...only('unknown-client'), '--', ...flawed, 'never-reconnects']);
    assert.match(run.stdout, /Time ran out: after 1h/);
    assert.equal(run.stdout.match(/no subscription/g).length, 1, run.text);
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

  test('a fault that its calls did not fit is not blamed on a lack of calls', async (t) => {
    const run = await conform(t, ['--features', 'cometd', ...only('slow-first-event'), '--', ...flawed, 'base64']);
    assert.match(run.stdout, /not judged: the consumer made no call to target that fits the fault's `when`/);
  });

  test('jsforce alone meets the maintenance page at its SOAP login, and has no fallback', async (t) => {
    const run = await conform(t, ['--within', '8s', ...filters('maintenance-page', 'replay-id-expired'), '--', ...jsforce]);
    assert.deepEqual(run.judged('pass'), ['CONSUMER-SURVIVES-MAINTENANCE'], run.text);
    assert.deepEqual(run.judged('fail'), ['CONSUMER-GIVES-UP-STALE-ID']);
  });

  test('one that goes on polling is told what became of its last subscribe', async (t) => {
    const run = await conform(t, ['--features', 'cometd', ...only('org-move'), '--', ...jsforce]);
    assert.match(run.stdout, /no subscription.*\n +Its last try failed: .*you provided was invalid.*\n +Last seen.*cometd\.connect/);
  });

  const sinkTrouble = filters('killed-while-processing', 'target-fails-once');

  test('a sound consumer with a database passes kills and a broken sink', async (t) => {
    const run = await conform(t, [...described(t, database()), ...sinkTrouble, ...filters('killed-in-a-burst', 'hard-values')]);
    assert.deepEqual(ran(run).map((each) => each.status), Array(4).fill('passed'), run.text);
    assert.deepEqual(run.judged('warning'), []);
  });

  test('the repeats that kills cost are no replay storm', async (t) => {
    const steps = [{ start: {} }, { publish: { channel: '/event/Order__e' } }, { expect: { fates: {} } }];
    const again = [{ kill: {} }, { start: {} }, { until: { subscribed: '/event/Order__e' } }];
    const scenario = {
      name: 'Ten kills',
      sender: { eventType: 'platform-event', channelName: '/event/Order__e', transport: 'cometd' },
      steps: [...steps, ...Array(10).fill(again).flat(), ...steps.slice(1)],
    };
    const file = path.join(scratch(t, { 'kills.yaml': JSON.stringify(scenario) }), 'kills.yaml');
    const run = await conform(t, ['--suite', file, '--', ...flawed, 'position-in-memory']);
    assert.match(run.stdout, /^PASS {2}Ten kills.*1 duplicated/, run.text);
  });

  const mirror = (...flaws) => ({
    command: [...flawed, ...flaws],
    env: { MIRROR: 'table' },
    features: ['cometd', 'cdc', 'reconciles'],
    reset: ['sh', '-c', ': > table'],
    observe: ['cat', 'table'],
  });
  const log = (...flaws) => ({ ...database(...flaws), features: ['cometd', 'cdc'] });
  const unmarked = filters('gap-event', 'delete-looks-different', 'reconcile-after-gap');

  for (const [name, sink, count] of [['a log', log(), 2], ['a mirror', mirror(), 3], ['a mirror with a flag', mirror('soft-deletes'), 3]])
    test(`deletes and gaps are seen in a sink: ${name}`, async (t) => {
      const run = await conform(t, [...described(t, sink), ...unmarked]);
      assert.deepEqual(ran(run).map((each) => [each.status, each.fates.duplicated]), Array(count).fill(['passed', 0]), run.text);
    });

  const withoutIds = (...flaws) => ({ ...mirror(...flaws), observe: ['sed', 's/"Id":"[^"]*"//', 'table'] });
  for (const [name, sink] of Object.entries({ log, mirror, withoutIds }))
    test(`every record of a merged delete must leave a sink: ${name}`, async (t) => {
      const sound = await conform(t, [...described(t, sink()), ...only('merged-delete')]);
      assert.deepEqual(sound.judged('pass'), ['CONSUMER-EVERY-RECORD'], sound.text);
      const run = await conform(t, [...described(t, sink('first-record-only')), '--within', '3s', ...only('merged-delete')]);
      assert.deepEqual(run.judged('fail'), ['CONSUMER-EVERY-RECORD'], run.text);
      assert.match(run.stdout, /only some of them arrived/);
    });

  const sinkFlaws = [
    [mirror, 'deletes-ignored', /This DELETE was sent.*neither grew nor changed for its record/],
    [mirror, 'delete-as-update', /type DELETE from one of type UPDATE/],
    [mirror, 'gap-as-update', /type GAP_UPDATE like one of type UPDATE/],
    [mirror, 'gap-as-delete', /This GAP_CREATE was sent/],
    [log, 'gaps-ignored', /This GAP_UPDATE was sent/],
    [log, 'undelete-as-delete', /UNDELETE with all that marks one of type DELETE/],
  ];
  for (const [sink, flaw, says] of sinkFlaws)
    test(`deletes and gaps are seen in a sink: ${flaw}`, async (t) => {
      const run = await conform(t, [...described(t, sink(flaw)), '--within', '3s', ...only('delete-looks-different')]);
      assert.deepEqual(run.judged('fail'), ['CONSUMER-CHANGE-TYPES-DIFFER'], run.text);
      assert.match(run.stdout, says);
    });

  test('a consumer with a database that saves its position on receipt and never retries fails', async (t) => {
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
