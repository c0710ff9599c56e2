// Every key of `expect` holds when it should and fails when it should, and no scenario passes idly.
import assert from 'node:assert/strict';
import test from 'node:test';

import { ACCOUNTS, ORDERS, order, run, scenario, START } from './run-support.js';

const MANAGED =
  'sender: {eventType: change-data-capture, subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}';
const QUERY = 'sender: {processingMode: schedule, operation: query, integration: SAP, interface: AccountExport, scheduler: {every: 1h}}';
const RETRY = `${ORDERS}\nflow: {steps: [{call: post}], onError: [{enqueue: retry}], processes: {post: [{http: {}}]},
  queues: {retry: {call: post, maxRetries: 1, retryInterval: 1m, onExhausted: [{mail: {to: support@example.com}}]}}}`;
const account = (more) => `create: {object: Account, fields: {Name: "A\${n}"}, ${more}}`;
const refusal = (more = '') => `fault: {at: target, reply: {status: 500}${more}}`;

/** name: [head, steps, an expectation that holds, one that does not, what is said of that] */
const checks = {
  target: [ORDERS, [START, order('count: 2')], 'target: [{data: {payload: {Ref__c: r1}}}, {data: {payload: {Ref__c: r2}}}]',
    'target: [{data: {payload: {Ref__c: r2}}}, {}]', /\[0\]\.data\.payload\.Ref__c: expected "r2", got "r1"/],
  'target-since': [ORDERS, [START, order(), 'expect: {target: 1}', order()], 'target: 1', 'target: 2', /expected 2, got a list of 1/],
  messages: [ORDERS, [START, order('as: e')], 'messages: [{status: completed, replayId: "${e}", body: {channel: /event/Order__e}}]',
    'messages: [{status: failed}]', /expected "failed", got "completed"/],
  errors: [ORDERS, [START, 'fault: {at: pubsub.stream, cut: reset}'], 'errors: [{type: connection}]', 'errors: 0', /connection/],
  runs: [QUERY, [account('count: 3'), START, 'trigger: {}'], 'runs: [{status: completed, records: 3}]', 'runs: [{records: 2}]', /got 3/],
  mail: [RETRY, [START, refusal(', times: 2'), order(), 'wait: 5m'], 'mail: [{to: {$contains: support}}]', 'mail: 0', /support@example/],
  queues: [RETRY, [START, refusal(), order()], 'queues: {retry: 1}, fates: {pending: 1}', 'queues: {retry: {waiting: 0}}', /retry: waiting/],
  'fate-count': [ORDERS, [START, refusal(), order('count: 2')], 'fates: {dropped: 1, delivered: 1}', 'fates: {delivered: 2}', /answered 500/],
  'fate-name': [ORDERS, [START, refusal(), order('count: 2, as: e')], 'fates: {dropped: ["e[1]"], delivered: ["e[2]"]}',
    'fates: {dropped: ["e[2]"]}', /expected e\[2\] to be dropped/],
  'fate-all-names': [ACCOUNTS, [START, account('as: a'), 'update: {record: a, as: b, fields: {Phone: "1"}}'], 'fates: {delivered: [b, a]}',
    'fates: {delivered: [b]}', /got 1 more/],
  'fate-late': [ACCOUNTS, [START, `transaction: {commitAfter: 5m, steps: [{${account('as: a')}}]}`, 'expect: {target: 0}', 'wait: 6m'],
    'fates: {delivered: [a]}', 'fates: {filtered: [a]}', /expected a to be filtered/],
  standard: [ORDERS, [START, refusal(), order()], 'standard: at-most-once', 'standard: at-least-once', /dropped/],
  findings: [ORDERS, [START, refusal(), order()], 'findings: {lost: 1}, fates: {dropped: 1}', 'findings: {lost: 0}', /lost: expected 0, got 1/],
  saved: [ORDERS, [START, order('count: 2, as: e')], 'positions: {saved: "e[2]", committed: null}', 'positions: {saved: "e[1]"}', /saved \(e\[1\]\)/],
  committed: [MANAGED, [START, account('as: a')], 'positions: {committed: {AccountChangesToCustomerMaster: a}}', 'positions: {committed: null}', /expected null/],
  'kept-alive': [MANAGED, [START, account('count: 2, as: a'), 'wait: 10m'], 'positions: {committed: "a[2]"}', 'positions: {committed: "a[1]"}', /committed \(a\[1\]\)/],
  requests: [ORDERS, [START, 'restart: {}'], 'requests: {pubsub.subscribe: 2, target: 0}', 'requests: {pubsub.subscribe: {$gte: 3}}', /at least 3, got 2/],
  gaps: [ORDERS, [START, 'wait: 7s', 'restart: {}'], 'requests: {pubsub.subscribe: {count: 2, gaps: [7s]}}',
    'requests: {pubsub.subscribe: {gaps: {$gte: 8s}}}', /got 7000/],
  records: [ORDERS, [account('count: 3, as: a'), 'delete: {record: ["a[1]", "a[3]"]}', 'undelete: {record: "a[3]"}'], 'records: {Account: 2}',
    'records: {Account: 3}', /Account: expected 3, got 2/],
  rows: [ORDERS, [account('count: 2, as: a'), 'create: {object: Contact, count: 2, fields: {LastName: L, AccountId: "${a[n]}"}}'],
    'rows: {"SELECT Account.Name FROM Contact": [{Account: {Name: A1}}, {Account: {Name: A2}}]}', 'rows: {"SELECT Id FROM Contact": 1}', /a list of 2/],
  reconciled: [`${ACCOUNTS}\nflow: customer-master`, [account('as: a'), START], 'reconciled: {object: Account, differences: 1}', 'reconciled: Account', /differs from the org in 1 place/],
  baskets: [ORDERS, [], 'baskets: 0', 'baskets: 1', /expected 1/],
  journal: [ORDERS, [START], 'journal: {subscribed: [{from: latest}]}', 'journal: {login: 2}', /login: expected 2/],
};

test('each expectation holds when it should, and fails when it should', async (t) => {
  const files = Object.entries(checks).flatMap(([name, [head, steps, right, wrong]]) => [
    [`${name}-right.yaml`, scenario(head, ...steps, `expect: {${right}}`)],
    [`${name}-wrong.yaml`, scenario(head, ...steps, `expect: {${wrong}}`)],
  ]);
  const { results, stderr } = await run(t, Object.fromEntries(files));
  assert.ok(results, stderr);
  const find = (id) => results.scenarios.find((each) => each.id === id);
  for (const [name, check] of Object.entries(checks)) {
    assert.equal(find(`${name}-right`).status, 'passed', JSON.stringify(find(`${name}-right`).failure));
    const { failure } = find(`${name}-wrong`);
    assert.match(failure?.message ?? 'passed', new RegExp(`${name}-wrong.yaml:\\d+:\\d+: expect `));
    assert.match(`${failure.message}\n${failure.detail}`, check[4]);
  }
});

const idle = {
  unfired: [scenario(ORDERS, START, refusal(), 'expect: {target: 0}'), /unfired.yaml:4:\d+: this fault never fired/],
  lost: [scenario(ORDERS, START, refusal(), order(), 'expect: {target: 0}'), /1 event ended lost or pending/],
  pending: [scenario(ORDERS, START, order(), 'stop: {}', order(), 'expect: {fates: {delivered: 1}}'), /1 event ended lost or pending/],
  later: [scenario(ORDERS, START, refusal(', times: 2'), order(), 'expect: {fates: {dropped: 1}}', order()), /1 event ended lost/],
  standard: [scenario(ORDERS, START, 'expect: {standard: at-least-once}', refusal(), order()), /at the end, at-least-once is not met/],
  symptom: [scenario(`symptom: r1 is broken\n${ORDERS}`, START, 'expect: {errors: 0, mail: {$not: [{subject: r1 is broken}]}}'), /nowhere in the journal/],
  until: [scenario(ORDERS, 'until: {subscribed: /event/Order__e, within: 1m}', 'expect: {target: 0}'), /after 1m, .* has 0 subscribers/],
  refused: [scenario(ORDERS, 'create: {object: Account}', 'expect: {target: 0}'), /refused.yaml:3:\d+: REQUIRED_FIELD_MISSING/],
};

test('a scenario whose checks all hold still fails for what it overlooked', async (t) => {
  const { results, status } = await run(t, Object.fromEntries(Object.entries(idle).map(([name, [text]]) => [`${name}.yaml`, text])));
  assert.equal(status, 1);
  assert.equal(results.summary.failed, Object.keys(idle).length);
  for (const { id, failure } of results.scenarios) assert.match(failure.message, idle[id][1]);
});

test('advance moves only the calendar, wait moves both, and expect moves nothing', async (t) => {
  const text = scenario('clock: 2030-03-01T00:00:00Z', 'advance: 2h', 'wait: 5m', 'expect: {target: 0, within: 1h}', 'expect: {target: 0}');
  const { read } = await run(t, text);
  const last = JSON.parse(read('report/journals/a.jsonl').trim().split('\n').at(-1));
  assert.deepEqual([last.at, last.ms], ['2030-03-01T02:05:00.000Z', 300_000]);
});

test('writes merge inside a transaction, and only there', async (t) => {
  const update = (phone) => `update: {record: a, fields: {Phone: "${phone}"}}`;
  const steps = [account('count: 3, as: a'), START, update(1), 'expect: {target: 3}', `transaction: [{${update(2)}}]`];
  const merged = 'expect: {target: [{data: {payload: {ChangeEventHeader: {recordIds: ["${a[1]}", "${a[2]}", "${a[3]}"]}}}}]}';
  const { status, stdout } = await run(t, scenario(ACCOUNTS, ...steps, merged));
  assert.equal(status, 0, stdout);
});
