// A pass means that nothing was lost, and each sentence of a cause is true of its own run.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import { ACCOUNTS, ORDERS, order, run, scenario, START } from './run-support.js';
import { orgsim, scratch } from './support.js';

const ALO = 'expect: {standard: at-least-once}';
const BAD = 'credentials: {Bad: {user: nobody, password: wrong}}';
const orders = (more) => `sender: {channelName: /event/Order__e, ${more}}`;
const managed = (more = '') => `sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster${more}}`;
const query = (more = '') => `sender: {processingMode: schedule, integration: SAP, interface: AccountExport${more}}`;
const UPLOADS = 'sender: {https: /accounts}\nflow: auto-switch';
const accounts = (count, name = 'a') => `create: {object: Account, as: ${name}, count: ${count}, fields: {Name: "A\${n}"}}`;
const refusal = (more = '') => `fault: {at: target, reply: {status: 500}${more}}`;
const lenient = (url) => `{http: {url: ${url}, keepBody: true, failOnStatus: false}}`;
const write = (name) => `{salesforce: {operation: create, object: Account, fields: {Name: ${name}}}}`;
const guarded = (steps, last = '{http: {url: /audit}}') =>
  `flow: {steps: [{call: p}, ${last}], processes: {p: {steps: [${steps}], onError: [{end: completed}]}}}`;
const upload = (...records) => `post: {path: /accounts, body: {Account: [${records.join(', ')}]}}`;
const debtor = (id, more = '') => `{skyvvasolutions__ERP_DEBTOR_ID__c: ${id}${more}}`;

/** name: [head, steps, the fates, what the failure says; without that, the scenario passes] */
const stories = {
  'wrong-password': [`${BAD}\n${orders('userCredential: Bad')}`, [START, order('count: 5'), 'wait: 1h', ALO], { pending: 5 },
    /never subscribed\. Its last error was "[^"]*invalid_grant/],
  'wrong-password-for-days': [`${BAD}\n${orders('userCredential: Bad')}`, [START, order(), 'advance: 80h', 'expect: {standard: at-most-once}'],
    { expired: 1 }, /never subscribed[^]*keeps events for 72 hours/],
  'wrong-password-managed': [`${BAD}\n${managed(', userCredential: Bad')}`, [START, accounts(2), ALO], { pending: 2 }, /never subscribed/],
  'wrong-password-earliest': [`${BAD}\n${orders('userCredential: Bad, replayIdApproach: earliest')}`, [order(), START, ALO], { pending: 1 },
    /never subscribed/],
  'wrong-password-no-event': [`${BAD}\n${orders('userCredential: Bad')}`, [START, ALO], {}, /never read \/event\/Order__e[^]*invalid_grant/],
  'one-of-two-channels': ['sender: [{name: a, channelName: /event/Order__e}, {name: b, subscriptionModel: salesforce-managed, managedSubscriptionName: Typo}]',
    [START, order(), ALO], { delivered: 1 }, /Channel b has never read Typo\. The channel has never subscribed\. Its last error was/],
  'no-such-interface': ['sender: {processingMode: schedule, integration: SAP, interface: Typo}', [START, 'trigger: {}', ALO], {}, /never read a row.*INTERFACE_NOT_FOUND/],
  'error-ends-subscription': [orders('transport: cometd, maxBufferSize: 600, replayIdApproach: earliest'), [order('count: 20'), START, 'wait: 30m', ALO],
    { pending: 20 }, /Its last error was "[^"]*600/],
  'wrong-password-query': [`${BAD}\n${query(', userCredential: Bad')}`, [accounts(3), START, 'trigger: {}', ALO], { pending: 3 },
    /Account row 001\w+ and 2 more on main: pending\. The run ended before it was read: "[^"]*invalid_grant/],
  'late-login': [ORDERS, ['fault: {at: oauth.token, reply: {status: 503}, for: 10m}', START, order(), 'wait: 1h', ALO], { skipped: 1 },
    /had no subscription for \d+ minutes[^]*before its first subscription/],
  'another-check-fails': [ORDERS, [START, refusal(), order(), 'expect: {target: 1}'], { dropped: 1 }, /Lost or pending at that moment:\n.*answered 500/],
  'before-the-start': [ORDERS, [order(), START, order(), ALO], { delivered: 1 }],
  'other-topic': [ACCOUNTS, [START, order(), ALO], {}, /nothing to judge[^]*Nothing was published on \/data\/AccountChangeEvent/],
  'never-started': [ORDERS, [order(), ALO], {}, /nothing to judge/],
  'all-filtered': ['sender: {channelName: /data/ChangeEvents, eventFilter: Contact}', [START, accounts(1), ALO], { filtered: 1 },
    /everything was filtered/],
  'both-standards': [ORDERS, [START, order(), ALO, 'expect: {standard: at-most-once}', refusal(), order()], { delivered: 1, dropped: 1 },
    /at the end, at-least-once is not met/],

  weekend: [ORDERS, [START, order(), 'stop: {}', 'advance: 48h', order(), 'advance: 30h', START, ALO], { delivered: 1, skipped: 1 },
    /The flow was stopped for 78 hours\. Salesforce keeps events for 72, so the saved position had expired\./],
  'quiet-topic': [ORDERS, [START, order(), 'advance: 80h', 'stop: {}', 'advance: 90m', order(), START, ALO], { delivered: 1, skipped: 1 },
    /stopped for 1 hour and 30 minutes\. The saved position was 81 hours and 30 minutes old\./],
  moved: [ORDERS, [START, order(), 'stop: {}', 'move: {}', order(), START, ALO], { delivered: 1, skipped: 1 }, /The org had moved/],
  'no-position': [ORDERS, [START, 'kill: {}', 'wait: 5m', order(), START, ALO], { skipped: 1 },
    /killed, and was down for 5 minutes\. The channel had no saved position\.[^]*guide does not say/],
  reset: [orders('subscriptionBehaviourOnReset: configured-value'), [START, order(), 'stop: {}', order(), START, ALO], { delivered: 1, skipped: 1 },
    /set to forget its position at each start/],
  'expired-while-stopped': [ORDERS, [START, order(), 'stop: {}', order(), 'advance: 80h', START, ALO], { delivered: 1, expired: 1 }],
  'expired-while-running': [orders('operation: polling, replayIdApproach: earliest, scheduler: {every: 100h}'),
    [START, 'trigger: {}', 'wait: 1m', order(), 'wait: 80h', ALO], { expired: 1 }, /has not polled for 80 hours/],

  'second-destination': [`${ORDERS}\nflow: {steps: [{http: {url: /audit}}, {http: {url: /erp}}]}`, [START, refusal(', when: {path: /erp}'), order(), ALO],
    { dropped: 1 }, /Part of it was accepted, but not what went to \/erp\. The target answered 500\./],
  'alert-is-no-delivery': [`${ORDERS}\nflow: {steps: [{http: {}}], onError: [{set: {body: help}}, {http: {url: /alerts}}]}`, [START, refusal(), order(), ALO],
    { dropped: 1 }, /The target answered 500\. The flow handled the error/],
  failover: [`${ORDERS}\nflow: {steps: [{http: {}}], onError: [{http: {url: /standby}}]}`, [START, refusal(), order(), ALO], { delivered: 1 }],

  'audit-is-no-failover': [`${ORDERS}\nflow: {steps: [${lenient('/erp')}, {http: {url: /audit}}]}`, [START, refusal(), order(), ALO],
    { dropped: 1 }, /but not what went to \/erp\./],
  'audit-after-a-handler': [`${ORDERS}\n${guarded('{http: {url: /erp}}')}`, [START, refusal(), order(), ALO], { dropped: 1 }, /but not what went to \/erp\./],
  'audit-after-a-skipped-send': [`${ORDERS}\n${guarded('{set: {body: "${body.nope}"}}, {name: ERP, http: {}}')}`, [START, order(), ALO],
    { dropped: 1 }, /never got through its step ERP\. The flow failed with "MISSING_VALUE/],
  'audit-after-a-side-issue': [`${ORDERS}\n${guarded('{set: {headers: {a: "${body.nope}"}}}')}`, [START, order(), ALO], { delivered: 1 }],
  'failover-by-route': [`${ORDERS}\nflow: {steps: [${lenient('/erp')}, {route: [{when: {status: 500}, steps: [{http: {url: /standby}}]}]}]}`,
    [START, refusal(), order(), ALO], { delivered: 1 }],
  'retry-by-repeat': [`${ORDERS}\nflow: {steps: [{repeat: {steps: [${lenient('/erp')}], while: {status: 500}}}]}`, [START, refusal(', times: 2'), order(), ALO],
    { delivered: 1 }],
  'second-write': [`${ORDERS}\nflow: {steps: [${write('a')}, ${write('b')}]}`,
    [START, 'fault: {at: rest.write, after: 1, error: UNABLE_TO_LOCK_ROW}', order(), ALO], { dropped: 1 }, /UNABLE_TO_LOCK_ROW/],
  'first-write': [`${ORDERS}\n${guarded(write('a'), write('b'))}`, [START, 'fault: {at: rest.write, error: UNABLE_TO_LOCK_ROW}', order(), ALO],
    { dropped: 1 }, /UNABLE_TO_LOCK_ROW/],
  'left-its-topic': [ORDERS, [START, order(), 'restart: {channelName: /data/AccountChangeEvent}', order(), ALO], { delivered: 1, pending: 1 },
    /The channel is now set to read \/data\/AccountChangeEvent instead\./],
  'xml-has-no-keys': [orders('payloadFormat: xml'), [START, order(), 'expect: {target: [{$not: {channel: /event/Order__e}}]}'], { delivered: 1 }, /got "<Event>/],

  'run-hangs': [query(), [accounts(1), START, 'trigger: {}', accounts(2, 'b'), 'fault: {at: rest.query, silence: true}', 'trigger: {}', ALO],
    { delivered: 1, pending: 2 }, /and 1 more on main: pending\. A run is still under way/],
  'rows-split': [`${query()}\nflow: {steps: [{split: {json: QueryResult.Account, steps: [{http: {}}]}}]}`,
    [accounts(2), START, refusal(', after: 1'), 'trigger: {}', ALO], { dropped: 2 }, /Part of its message was accepted/],
  'rows-refused': [query(', processingPackageSize: custom, customPackageSize: 2'), [accounts(5), START, refusal(', after: 1'), 'trigger: {}', ALO],
    { delivered: 3, dropped: 2 }, /Account row 001\w+ and 1 more on main: dropped\. The target answered 500\./],
  'rows-by-name': [query(', processingPackageSize: custom, customPackageSize: 1'), [accounts(1), accounts(1, 'b'), START, refusal(), 'trigger: {}',
    'expect: {fates: {dropped: [a], delivered: [b]}}'], { delivered: 1, dropped: 1 }],
  'rows-sent-later': [query(), [accounts(2), START, refusal(), 'trigger: {}', 'trigger: {}', ALO], { delivered: 2 }],
  'rows-twice': [query(), [accounts(2), START, 'trigger: {}', 'update: {record: "a[1]", fields: {Name: New}}', 'trigger: {}', 'expect: {standard: at-most-once}'],
    { duplicated: 1, delivered: 2 }, /More than one run selected it unchanged/],
  'rows-unread': [`org: {extends: default, queryPageSize: 200}\n${query()}`, [accounts(250), START, 'fault: {at: rest.queryMore, reply: {status: 503}}', 'trigger: {}', ALO],
    { delivered: 200, pending: 50 }, /The run ended before it was read/],
  'rows-of-a-missed-run': [`org: {skyvva: {SAP: {interfaces: {AccountExport: {query: SELECT Name FROM Account WHERE CreatedDate = YESTERDAY}}}}}\n${query(', scheduler: {daily: "02:30"}')}`,
    [START, accounts(2), 'stop: {}', 'wait: 24h', START, accounts(1, 'b'), 'wait: 24h', ALO], { delivered: 1, skipped: 2 }, /stopped when a run would have read it/],
  'rows-gone': [query(), [accounts(2), START, 'fault: {at: rest.query, reply: {status: 503}}', 'trigger: {}', 'delete: {record: "a[2]"}', 'trigger: {}', ALO],
    { delivered: 1, skipped: 1 }, /A later run completed, and no longer selected it/],

  'record-refused': [UPLOADS, [START, upload(debtor('A', ', Name: a'), debtor('B')), ALO], { delivered: 1, dropped: 1 },
    /Account record B on main: dropped\. SKYVVA did not write it: REQUIRED_FIELD_MISSING/],
  'record-corrected': [UPLOADS, [START, upload(debtor('B')), upload(debtor('B', ', Name: b')), ALO], { delivered: 1 }],
  'records-in-baskets': [UPLOADS, [START, 'post: {path: /accounts, generate: {accounts: 201, contacts: 1}}', ALO], { pending: 201 }, /It waits in the basket/],
  'records-processed': [UPLOADS, [START, 'post: {path: /accounts, generate: {accounts: 201, contacts: 1}}', 'reprocess: {interface: AccountContactAutoSwitch_IN}', ALO],
    { delivered: 402 }],
  'records-never-sent': [UPLOADS, [START, 'fault: {at: skyvva.integrate, reply: {status: 503}}', upload(debtor('A', ', Name: a')), ALO], { dropped: 1 },
    /SKYVVA never processed it/],
  'records-sent-again': [UPLOADS, [START, 'fault: {at: skyvva.integrate, reply: {status: 503}}', upload(debtor('A', ', Name: a')), upload(debtor('A', ', Name: a')), ALO],
    { delivered: 1 }],
  'record-of-an-event': [`${ORDERS}\nflow: {steps: [{set: {body: '{"Account": [{"skyvvasolutions__ERP_DEBTOR_ID__c": "X"}]}'}}, {skyvva: {integration: SAP, interface: AccountContactAutoSwitch_IN}}]}`,
    [START, order(), ALO], { delivered: 1, dropped: 1 }, /Account record X on main: dropped/],
};

test('each story has its fates and its cause', async (t) => {
  const files = Object.fromEntries(Object.entries(stories).map(([name, [head, steps]]) => [`${name}.yaml`, scenario(head, ...steps)]));
  const { results, stderr, folder, read } = await run(t, files, '--remedies', 'none');
  assert.ok(results, stderr);
  for (const [name, [, , fates, says]] of Object.entries(stories))
    await t.test(name, () => {
      const result = results.scenarios.find((each) => each.id === name);
      const told = `${result.failure?.message ?? ''}\n${result.failure?.detail ?? ''}`;
      assert.deepEqual(Object.fromEntries(Object.entries(result.fates).filter(([, count]) => count)), fates, told);
      assert.equal(result.status, says ? 'failed' : 'passed', told);
      if (says) assert.match(told, says);
    });

  await t.test('explain follows a row and an uploaded record', async () => {
    const row = JSON.parse(read('report/journals/rows-refused.fates.json')).find((each) => each.fate === 'dropped');
    const explain = async (name, key) => (await orgsim(['explain', `report/journals/${name}.jsonl`, key], { cwd: folder })).stdout;
    assert.match(await explain('rows-refused', row.recordId), /^Account row 001[^]*answered 500[^]*Fate on channel main: dropped/);
    assert.match(await explain('record-refused', 'B'), /^Account record B, uploaded to [^]*did not write it: REQUIRED_FIELD_MISSING/);
  });
});

test("a scenario's written cause and remedy are not a result", async (t) => {
  const { stdout, read } = await run(t, `cause: Written cause.\nremedy: Written remedy.\n${scenario(ORDERS, START, refusal(), order(), ALO)}`);
  for (const text of [stdout, ...['results.json', 'index.html', 'summary.md', 'junit.xml'].map((name) => read(`report/${name}`))])
    assert.doesNotMatch(text, /Written (cause|remedy)/);
});

test('every field of every journal entry is in the reference', async (t) => {
  const report = path.join(scratch(t), 'report');
  await orgsim(['run', '--report', report]);
  const reference = (await orgsim(['schema', '--markdown'])).stdout.split('## Journal entries')[1];
  const known = new Map([...reference.matchAll(/^\| `([\w-]+)` \| (.*?) \|/gm)].map(([, kind, fields]) => [kind, fields.split('; ').map((field) => field.match(/\w+/)?.[0])]));
  const unlisted = new Set();
  for (const name of fs.readdirSync(path.join(report, 'journals')).filter((each) => each.endsWith('.jsonl')))
    for (const line of fs.readFileSync(path.join(report, 'journals', name), 'utf8').split('\n').filter(Boolean)) {
      const entry = JSON.parse(line);
      for (const field of Object.keys(entry).slice(4)) if (!known.get(entry.kind)?.includes(field)) unlisted.add(`${entry.kind}.${field}`);
    }
  assert.deepEqual([...unlisted], []);
});
