// The gate bites: each flaw of tests/consumers/flawed.js breaks the requirement meant for it.
import assert from 'node:assert/strict';
import path from 'node:path';
import { describe, test } from 'node:test';

import { conform, flawed, only } from './conform-support.js';
import { scratch } from './support.js';

// flaw, features, scenario, requirement, what the failure says
const flaws = [
  ['credit-not-renewed', 'pubsub', 'long-backlog', 'KEEPS-REQUESTING', /not asking for events/],
  ['full-buffer-drops', 'pubsub', 'burst-on-slow-target', 'HOLDS-BACK', /dropped/],
  ['concurrent-batch', 'pubsub', 'slow-first-event', 'KEEPS-ORDER', /published later/],
  ['position-on-receipt', 'pubsub', 'killed-while-processing', 'SAVES-AFTER-PROCESSING', /ended without an answer. The consumer subscribed again from a position that had passed it/],
  ['target-not-retried', 'pubsub', 'target-fails-once', 'RETRIES-THE-TARGET', /target answered 503/],
  ['4xx-is-final', 'cometd', 'target-throttles', 'RETRIES-A-THROTTLED-CALL', /target answered 429. The consumer went on to hand on a later event/],
  ['ids-compared-as-text', 'cometd', 'replay-ids-are-large', 'LARGE-REPLAY-IDS', /replay ID 10000000000.*never reached the target/],
  ['ids-in-32-bits', 'cometd', 'replay-ids-are-large', 'LARGE-REPLAY-IDS', /offered the replay ID 1410065408, which the org refused/],
  ['never-reconnects', 'pubsub', 'connection-cut', 'RECONNECTS', /no subscription|never reached/],
  ['no-pause', 'cometd', 'outage', 'PAUSES', /tried 30 times/],
  ['dead-token-kept', 'pubsub', 'token-revoked', 'LOGS-IN-AGAIN', /no subscription/],
  ['maintenance-page-parsed', 'pubsub', 'maintenance-page', 'SURVIVES-MAINTENANCE', /Time ran out.*Last seen.*maintenance/],
  ['login-per-event', 'pubsub', 'many-events-one-login', 'REUSES-ITS-TOKEN', /logged in 15 times/],
  ['stale-id-retried', 'pubsub', 'replay-id-expired', 'GIVES-UP-STALE-ID', /refused the replay ID/],
  ['falls-back-to-latest', 'pubsub', 'retained-behind-expired-id', 'FALLS-BACK-TO-EARLIEST', /Latest fallback/],
  ['highest-id-wins', 'pubsub', 'org-move', 'FOLLOWS-A-MOVE', /never reached the target. The org has seen no position beyond it/],
  ['eight-byte-ids', 'pubsub', 'replay-ids-grow', 'OPAQUE-REPLAY-IDS', /never reached the target/],
  ['replay-id-as-text', 'pubsub', 'replay-ids-grow', 'OPAQUE-REPLAY-IDS', /refused the replay ID/],
  ['schema-per-topic', 'pubsub', 'field-added', 'SCHEMA-PER-EVENT', /never reached the target/],
  ['schema-per-topic spare-bytes-ignored', 'pubsub', 'field-added', 'SCHEMA-PER-EVENT', /Event 3 .*never reached the target/],
  ['schema-per-topic', 'pubsub,cdc', 'mixed-entities', 'MIXED-ENTITIES', /never reached the target/],
  ['schema-failure-skipped', 'pubsub', 'schema-fetch-fails', 'RETRIES-THE-SCHEMA', /no event could be recognised/],
  ['broken-event-retried', 'pubsub', 'broken-event', 'PASSES-A-BROKEN-EVENT', /pending/],
  ['deletes-ignored', 'pubsub,cdc', 'every-kind-of-change', 'EVERY-CHANGE', /never reached the target/],
  ['first-record-only', 'pubsub,cdc', 'merged-change', 'EVERY-RECORD', /only some of them arrived/],
  ['gaps-ignored', 'pubsub,cdc', 'gap-event', 'REPORTS-GAPS', /This GAP_UPDATE was sent, and never reached/],
  ['transaction-is-a-key', 'cometd,cdc', 'one-transaction', 'EVERY-EVENT-OF-A-TRANSACTION', /and 2 more/],
  ['same-change-is-a-repeat', 'cometd,cdc', 'every-kind-of-change', 'EVERY-CHANGE', /dropped/],
  ['undeletes-ignored', 'cometd,cdc', 'every-kind-of-change', 'EVERY-CHANGE', /dropped/],
  ['overflow-ignored', 'cometd,cdc', 'gap-event', 'REPORTS-GAPS', /This GAP_OVERFLOW was sent, and never reached/],
  ['ascii-only', 'cometd', 'hard-values', 'VALUES-WHOLE', /never reached the target/],
  ['small-only', 'cometd,cdc', 'hard-values-in-changes', 'VALUES-WHOLE', /never reached the target/],
  ['read-as-latin-1', 'cometd', 'hard-values', 'VALUES-WHOLE', /unicode.*Ref__c did not arrive whole/],
  ['emoji-lost', 'pubsub,cdc', 'hard-values-in-changes', 'VALUES-WHOLE', /unicode.*Name did not arrive whole/],
  ['chunks-decoded-apart', 'cometd', 'hard-values', 'VALUES-WHOLE', /large.*Note__c did not arrive whole/],
  ['text-cut', 'cometd', 'hard-values', 'VALUES-WHOLE', /Note__c did not arrive whole.*handed on/],
  ['escaped-for-html', 'cometd', 'hard-values', 'VALUES-WHOLE', /&lt;/],
  ['newlines-lost', 'cometd', 'hard-values', 'VALUES-WHOLE', /awkward.*Note__c/],
  ['single-precision', 'pubsub', 'hard-values', 'VALUES-WHOLE', /Qty__c did not arrive whole: the org sent 98765/],
  ['cents-lost', 'cometd', 'hard-values', 'VALUES-WHOLE', /Price__c did not arrive whole/],
  ['falsy-is-missing', 'pubsub', 'hard-values', 'VALUES-WHOLE', /value 0 of Qty__c did not arrive/],
  ['clears-lost', 'cometd,cdc', 'cleared-fields', 'CLEARS-ARRIVE', /clear of Phone did not arrive.*clear of BillingAddress.City/],
  ['clears-lost', 'pubsub,cdc', 'cleared-fields', 'CLEARS-ARRIVE', /clear of Phone did not arrive/],
  ['nested-bitmaps-ignored', 'pubsub,cdc', 'cleared-fields', 'CLEARS-ARRIVE', /"message":"The clear of BillingAddress.City/],
  ['bitmap-read-from-the-left', 'pubsub,cdc', 'cleared-fields', 'CLEARS-ARRIVE', /and the consumer named \S+ instead/],
  ['type-lost', 'cometd,cdc', 'delete-looks-different', 'CHANGE-TYPES-DIFFER', /type DELETE from one of type UPDATE/],
  ['delete-as-update', 'pubsub,cdc', 'delete-looks-different', 'CHANGE-TYPES-DIFFER', /type DELETE from one of type UPDATE/],
  ['diff-as-value', 'cometd,cdc', 'diff-field', 'DIFFS-ARRIVE', /diff of Description as if it were the new value/],
  ['never-commits', 'managed', 'managed-restart', 'MANAGED-RESUMES', /pubsub\.commit/],
  ['position-on-receipt', 'managed', 'managed-killed-while-processing', 'MANAGED-COMMITS-LAST', /commit passed it before it was accepted/],
  ['target-not-retried', 'managed', 'managed-target-fails-once', 'MANAGED-KEEPS-FAILURES', /commit passed it before it was accepted/],
  ['cookies-not-returned', 'cometd', 'events-arrive', 'EVERY-EVENT', /of being refused/],
  ['restarts-at-latest', 'cometd', 'published-while-down', 'RESUMES-AFTER-RESTART', /at Latest/],
  ['no-resubscribe', 'cometd', 'unknown-client', 'HANDSHAKES-AGAIN', /no subscription/],
  ['advice-none-is-final', 'cometd', 'token-revoked', 'LOGS-IN-AGAIN', /no subscription/],
  ['replay-map-emptied', 'cometd', 'token-revoked', 'LOGS-IN-AGAIN', /no subscription/],
  ['subscribe-reply-ignored', 'cometd', 'replay-id-expired', 'GIVES-UP-STALE-ID', /of being refused/],
  ['subscribe-reply-ignored', 'cometd', 'subscription-refused', 'RETRIES-SUBSCRIBING', /subscribe/],
  ['two-recoveries', 'cometd', 'two-failures', 'ONE-SUBSCRIPTION', /two subscriptions/],
  ['next-page-not-followed', 'query', 'query-pages', 'FOLLOWS-PAGES', /and 249 more/],
  ['query-error-is-the-end', 'query', 'query-fails', 'QUERIES-AGAIN', /No query has brought/],
];

const flawsOfVirtualTime = [
  ['silence-unnoticed', 'pubsub', 'silent-stream', 'NOTICES-SILENCE', /after 1h, events had still not arrived/],
  ['silence-unnoticed', 'cometd', 'silent-poll', 'NOTICES-SILENCE', /after 1h, events had still not arrived/],
  ['only-a-status-is-retried', 'cometd', 'target-is-down', 'OUTLASTS-THE-TARGET', /Event 2 .*dropped/],
  ['target-given-up', 'pubsub', 'target-is-down', 'OUTLASTS-THE-TARGET', /Event 2 .*dropped. The target did not accept it in 5 calls/],
  ['target-awaited-for-ever', 'cometd', 'target-hangs', 'TIMES-OUT-THE-TARGET', /Time ran out.*Event 2 /],
  ['batch-position-saved-first', 'cometd', 'crash-points', 'SURVIVES-ANY-CRASH', /just before a send to the target.*Event 3 .*dropped/],
  ['dead-token-kept', 'pubsub', 'token-idles-out', 'LOGS-IN-AGAIN', /Time ran out/],
  ['gives-up', 'cometd', 'two-hour-outage', 'OUTLASTS-AN-OUTAGE', /Time ran out/],
  ['position-on-receipt', 'cometd', 'crash-points', 'SURVIVES-ANY-CRASH', /just before a send to the target/],
  ['position-overwritten', 'cometd', 'crash-points', 'SURVIVES-ANY-CRASH', /just before a write to position\b.*crash loop/],
  ['reconciles gap-not-fetched', 'cometd,reconciles', 'reconcile-after-gap', 'RECONCILES-A-GAP', /expected 0, got 1.*has not reached the target/],
  ['reconciles overflow-not-fetched', 'pubsub,reconciles', 'reconcile-after-gap', 'RECONCILES-A-GAP', /expected 0, got 3/],
  ['reconciles expiry-not-fetched', 'cometd,reconciles', 'reconcile-after-expiry', 'RECONCILES-AN-EXPIRY', /expected 0, got 2/],
  ['nightly missing-hour-skipped', 'nightly', 'nightly-query', 'RUNS-EVERY-NIGHT', /after 26h.*,null\]$/],
  ['nightly last-24-hours', 'nightly', 'nightly-query', 'RUNS-EVERY-NIGHT', /^\[null,.*after 26h/],
];

// The clock has no part in these, so they run on one.
const flawsOfContents = [
  ['spaces-trimmed', 'cometd', 'hard-values', 'VALUES-WHOLE', /awkward.*Ref__c did not arrive whole.*end \\".*handed on.*end\\"/],
  ['trimmed', 'pubsub,cdc', 'hard-values-in-changes', 'VALUES-WHOLE', /unicode.*Name did not arrive whole/],
  ['xml-unescaped', 'cometd', 'hard-values', 'VALUES-WHOLE', /awkward.*did not escape the < in it/],
  ['sql-unescaped', 'pubsub', 'hard-values', 'VALUES-WHOLE', /awkward.*did not escape the ' in it/],
  ['csv-unquoted', 'cometd', 'hard-values', 'VALUES-WHOLE', /awkward.*did not escape the , in it/],
  ['json-by-hand', 'cometd', 'hard-values', 'VALUES-WHOLE', /handed on for ..awkward.. is not valid JSON/],
  ['marker-lost', 'cometd', 'events-arrive', 'EVERY-EVENT', /a call in which no event could be recognised/],
  ['returns-lost', 'cometd', 'hard-values', 'VALUES-WHOLE', /awkward.*Note__c did not arrive whole/],
  ['lower-case', 'cometd', 'hard-values', 'VALUES-WHOLE', /O'B.*handed on.*o'b/],
  ['normalised', 'cometd', 'hard-values', 'VALUES-WHOLE', /unicode.*Ref__c did not arrive whole/],
  ['digits-as-number', 'cometd', 'hard-values', 'VALUES-WHOLE', /lookalike.*0073001/],
  ['null-as-missing', 'cometd', 'hard-values', 'VALUES-WHOLE', /lookalike.*Code__c did not arrive whole/],
  ['milliseconds-zeroed', 'pubsub', 'hard-values', 'VALUES-WHOLE', /Due__c .*36\.437Z.*handed on \S+36\.000Z/],
  ['local-time-as-utc', 'cometd,cdc', 'hard-values-in-changes', 'VALUES-WHOLE', /Seen__c .*T14:25.*handed on \S+T06:25/],
  ['day-in-the-west', 'cometd', 'hard-values', 'VALUES-WHOLE', /Day__c .*2021-01-16.*handed on 2021-01-15/],
  ['sign-lost', 'cometd', 'hard-values', 'VALUES-WHOLE', /Price__c did not arrive whole: the org sent -0\.07/],
  ['two-decimals', 'cometd', 'hard-values', 'VALUES-WHOLE', /Rate__c did not arrive whole: the org sent -7e-08/],
  ['zero-as-null', 'pubsub', 'hard-values', 'VALUES-WHOLE', /value 0 of Qty__c did not arrive/],
  ['falsy-is-missing', 'pubsub,cdc', 'hard-values-in-changes', 'VALUES-WHOLE', /value 0 of AnnualRevenue did not arrive/],
  ['always-true', 'cometd', 'hard-values', 'VALUES-WHOLE', /value false of Paid__c did not arrive/],
  ['one-object-reused', 'cometd,cdc', 'hard-values-in-changes', 'VALUES-WHOLE', /updated.*handed on the \S+ of the event ..large/],
  ['record-is-a-key', 'cometd,cdc', 'every-kind-of-change', 'EVERY-CHANGE', /and 6 more/],
  ['commit-time-is-a-key', 'cometd,cdc', 'one-transaction', 'EVERY-EVENT-OF-A-TRANSACTION', /never reached the target/],
  ['gap-as-update', 'pubsub,cdc', 'delete-looks-different', 'CHANGE-TYPES-DIFFER', /type GAP_UPDATE like one of type UPDATE/],
  ['overflow-as-update enveloped', 'cometd,cdc', 'delete-looks-different', 'CHANGE-TYPES-DIFFER', /type GAP_OVERFLOW like one of type UPDATE/],
  ['gap-as-create', 'cometd,cdc', 'delete-looks-different', 'CHANGE-TYPES-DIFFER', /GAP_CREATE like one of type CREATE/],
  ['gap-as-undelete', 'cometd,cdc', 'delete-looks-different', 'CHANGE-TYPES-DIFFER', /GAP_UNDELETE like one of type UNDELETE/],
  ['gap-as-delete', 'cometd,cdc', 'delete-looks-different', 'CHANGE-TYPES-DIFFER', /type GAP_UPDATE from one of type DELETE/],
  ['undelete-as-delete', 'cometd,cdc', 'delete-looks-different', 'CHANGE-TYPES-DIFFER', /UNDELETE with all that marks one of type DELETE/],
];

const patience = ['--within', '3s', '--start-timeout', '60s'];

async function assertBreaks(t, clock, [flaw, features, scenario, requirement, says], options = patience) {
  const run = await conform(t, [...only(scenario), '--clock', clock, '--features', features, ...options, '--', ...flawed, ...flaw.split(' ')]);
  assert.equal(run.status, 1, run.text);
  assert.equal(run.results.clock, clock);
  assert.deepEqual(run.judged('fail'), [`CONSUMER-${requirement}`]);
  assert.match(JSON.stringify(run.results.scenarios.map((each) => each.failure)), says);
}

describe('a flawed consumer fails', { concurrency: 6 }, () => {
  for (const row of flaws)
    for (const clock of ['virtual', 'real']) test(`${row[0]} breaks ${row[3]} in ${clock} time`, (t) => assertBreaks(t, clock, row));

  for (const row of flawsOfContents) test(`${row[0]} breaks ${row[3]} by its contents`, (t) => assertBreaks(t, 'virtual', row));

  for (const row of flawsOfVirtualTime) test(`${row[0]} breaks ${row[3]}`, (t) => assertBreaks(t, 'virtual', row, []));

  test('one that reconciles by REST and Bulk does not', async (t) => {
    const run = await conform(t, ['--filter', 'reconcile-after', '--features', 'pubsub,cometd,reconciles', '--', ...flawed, 'reconciles']);
    assert.deepEqual(run.judged('pass'), ['CONSUMER-RECONCILES-A-GAP', 'CONSUMER-RECONCILES-AN-EXPIRY'], run.text);
    assert.deepEqual([run.status, run.judged('warning')], [0, []]);
  });

  for (const [flaws, verdict] of [[[], 'pass'], [['gap-not-fetched', 'expiry-not-fetched'], 'fail']])
    test(`one that reconciles an object of its own, which has older records, is judged too: ${verdict}`, async (t) => {
      const description = {
        command: [...flawed, 'reconciles', ...flaws],
        env: { RECONCILED: 'Case.Subject' },
        features: ['cometd', 'reconciles'],
        channel: '/data/CaseChangeEvent',
        markerField: 'Subject',
        fields: { Origin: 'Web' },
        org: { changeDataCapture: ['Case'], records: { Case: [{ Subject: 'From last year' }] } },
      };
      const file = path.join(scratch(t, { 'consumer.json': JSON.stringify(description) }), 'consumer.json');
      const run = await conform(t, ['--consumer', file, '--filter', 'reconcile-after']);
      assert.deepEqual(run.judged(verdict), ['CONSUMER-RECONCILES-A-GAP', 'CONSUMER-RECONCILES-AN-EXPIRY'], run.text);
    });

  test('ignoring keep-alives is a warning', async (t) => {
    const run = await conform(t, [...only('quiet-for-73-hours'), '--', ...flawed, 'keep-alives-ignored']);
    assert.deepEqual(run.judged('warning'), ['CONSUMER-SAVES-KEEP-ALIVES'], run.text);
  });

  test('a retry breaks at-most-once', async (t) => {
    const run = await conform(t, [...only('target-reply-lost'), '--standard', 'at-most-once', ...patience, '--', ...flawed]);
    assert.deepEqual(run.judged('fail'), ['CONSUMER-NEVER-TWICE'], run.text);
    assert.match(run.stdout, /accepted 2 times/);
  });

  test('a broken SHOULD is only a warning', async (t) => {
    const run = await conform(t, [...only('reconnect-after-many'), ...patience, '--', ...flawed, 'restarts-at-earliest']);
    assert.equal(run.status, 0, run.text);
    assert.deepEqual(run.judged('warning'), ['CONSUMER-REPEATS-LITTLE']);
  });
});
