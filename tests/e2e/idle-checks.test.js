// Ways in which a check could pass with nothing true: each is refused on loading, or fails.
import assert from 'node:assert/strict';
import test from 'node:test';

import { ACCOUNTS, ORDERS, PASSING, run, scenario, START } from './run-support.js';
import { orgsim, scratch } from './support.js';

const SUPPLIERS = `org: {objects: {Supplier__c: {fields: {IBAN__c: text}}}, changeDataCapture: [Supplier__c]}
sender: {channelName: /data/Supplier__ChangeEvent}\nflow: customer-master`;
const supplier = 'create: {object: Supplier__c, fields: {Name: Kies, IBAN__c: DE11}}';
const ref = (value) => `publish: {channel: /event/Order__e, as: e, fields: {Ref__c: "${value}"}}`;
const payload = (pattern) => `target: [{data: {payload: ${pattern}}}]`;
const account = 'create: {object: Account, as: a, fields: {Name: "O\'Neil"}}';

const refused = {
  [payload('{Reff__c: {$absent: true}}')]: /"Reff__c".*did you mean "Ref__c"/,
  'target: [{data: {Ref__c: {$absent: true}}}]': /no message has "Ref__c" at this depth/,
  'target: [{$not: {chanel: x}}]': /"chanel".*did you mean "channel"/,
  'messages: [{stauts: {$not: failed}}]': /"stauts".*did you mean "status"/,
  'messages: [{status: {$not: faild}}]': /unknown status "faild"; did you mean "failed"/,
  'journal: {error: {$not: {$contains: {tpye: replay}}}}': /did you mean "type"/,
  'rows: {SELECT Name FROM Account: [{Nmae: {$absent: true}}]}': /did you mean "Name"/,
  'target: {$not: {channel: x}}': /expected a list/,
  'target: {$gte: 0}': /could not fail/,
  'fates: {dropped: {$gte: 0}}': /could not fail/,
  'records: {Account: {$lte: many}}': /needs a count/,
  'errors: {$absent: false}': /says nothing/,
  'target: {$contains: []}': /looks for nothing/,
  'mail: [{body: {$contains: ""}}]': /looks for nothing/,
  'requests: {target: {gaps: {$lte: 1000}}}': /with its unit/,
  'positions: {saved: {$not: nobody}}': /nobody/,
  'reconciled: {object: Account, ignore: [Phoen]}': /did you mean "Phone"/,
  'rows: {"SELECT Id FROM Account WHERE Id = \'${b}\'": 0}': /unknown name "b"/,
};

test('a check that could not fail is refused', async (t) => {
  for (const [check, says] of Object.entries(refused)) {
    const cwd = scratch(t, { 'a.yaml': scenario(ORDERS, START, `expect: {${check}}`) });
    const { status, stderr } = await orgsim(['check', 'a.yaml'], { cwd });
    assert.equal(status, 2, check);
    assert.match(stderr, says);
    assert.match(stderr, /^a\.yaml:4:\d+: /);
  }
});

test("a field that a flow's condition denies must exist", async (t) => {
  const routed = (field) => `${ORDERS}\nflow: {steps: [{route: [{when: {body: {data: {payload: {${field}: {$absent: true}}}}}, steps: []}]}, {http: {}}]}`;
  const story = (field) => scenario(routed(field), START, ref('x'), 'expect: {target: 1}');
  assert.equal((await run(t, story('Qty__c'))).status, 0);
  const { status, stderr } = await run(t, story('Qyt__c'));
  assert.equal(status, 2);
  assert.match(stderr, /^a\.yaml:2:\d+: .*"Qyt__c".*did you mean "Qty__c"/);
});

test("a key that a fault's condition denies must be one that a request could have", async (t) => {
  const story = (at, when) => scenario(ORDERS, `fault: {at: ${at}, when: ${when}, delay: 1ms, optional: true}`, START, ref('x'), 'wait: 1s', 'expect: {target: {$lte: 1}, fates: {dropped: 0}}');
  const rows = [
    ['target', '{body: {data: {payload: {KEY: {$absent: true}}}}}', 'Qty__c', 'Qyt__c'],
    ['target', '{data: {payload: {$not: {KEY: x}}}}', 'Ref__c', 'Reff__c'],
    ['target', '{$not: {KEY: GET}}', 'method', 'methd'],
    ['target', '{headers: {KEY: {$absent: true}}}', 'Authorization', 'Authorisation'],
    ['oauth.token', '{KEY: {$not: password}}', 'grant_type', 'grant_typ'],
    ['cometd.subscribe', '{KEY: {$not: /u/notes}}', 'subscription', 'subscriptoin'],
    ['pubsub.subscribe', '{KEY: {$absent: true}}', 'managed', 'managedName'],
  ];
  const sound = Object.fromEntries(rows.map(([at, when, key]) => [`${key}.yaml`, story(at, when.replace('KEY', key))]));
  assert.equal((await run(t, sound)).stderr, '');
  for (const [at, when, key, typo] of rows) {
    const { status, stderr } = await run(t, story(at, when.replace('KEY', typo)));
    assert.match(stderr, new RegExp(`^a.yaml:3:\\d+: .*"${typo}".*did you mean "${key}"`));
    assert.equal(status, 2);
  }
});

/** name: [head, steps, a check that holds, one that does not] */
const pairs = {
  decimal: [ORDERS, [START, ref('9.5')], payload('{Ref__c: {$gte: 9, $lte: 10}}'), payload('{Ref__c: {$gte: 10}}')],
  'not-a-number': [ORDERS, [START, ref('abc')], payload('{Ref__c: {$gte: ab}}'), payload('{Ref__c: {$gte: 10}}')],
  'not-senseless': [ORDERS, [START, ref('abc')], payload('{Ref__c: {$not: {$gte: b}}}'), payload('{Ref__c: {$not: {$lte: 10}}}')],
  instants: [ORDERS, [START, ref('x')], payload('{CreatedDate: {$gte: "2026-01-05T10:30:00+01:00"}}'), payload('{CreatedDate: {$gte: "2026-01-05T09:30:00-01:00"}}')],
  exact: [ORDERS, [START, ref('x')], 'target: [{data: {event: {$exact: {replayId: "1001", $type: object}}}}]', 'target: [{$exact: {channel: /event/Order__e, $type: object}}]'],
  quoted: [ORDERS, [START, ref('x'), 'wait: 1m', ref('y').replace('as: e, ', '')],
    'target: "2", fates: {delivered: "2"}, records: {Account: "0"}, requests: {target: {count: "2", gaps: ["1m"]}}', 'requests: {target: {gaps: ["2m"]}}'],
  'quoted-data': [ORDERS, [START, 'publish: {channel: /event/Order__e, fields: {Qty__c: 5}}'], payload('{Qty__c: 5}'), payload('{Qty__c: "5"}')],
  'soql-name': [ACCOUNTS, [account], 'rows: {"SELECT Name FROM Account WHERE Id = \'${a}\'": 1}', 'rows: {"SELECT Name FROM Account WHERE Id = \'${a}\'": 0}'],
  'soql-text': [ACCOUNTS, [account], 'rows: {"SELECT Id FROM Account WHERE Name = \'${a.payload.Name}\'": 1}', 'rows: {"SELECT Id FROM Account WHERE Name = \'${a.payload.Name}\'": 0}'],
  'soql-count': [ACCOUNTS, [account], 'rows: {SELECT COUNT() FROM Account: 1}', 'rows: {SELECT COUNT() FROM Account: 0}'],
  'position-not': [ORDERS, [START, ref('x')], 'positions: {saved: {$gte: e}}', 'positions: {saved: {$not: e}}'],
  'xpath-name': [`sender: {channelName: /event/Order__e, payloadFormat: xml}`, [START, ref('x')],
    'target: [{$xpath: {"//replayId[.=${e}]": {$absent: false}}}]', 'target: [{$xpath: {"//replayId[.=${e}]": {$absent: true}}}]'],
  unmapped: [SUPPLIERS, [START, supplier], 'reconciled: {object: Supplier__c, ignore: [IBAN__c]}', 'reconciled: Supplier__c'],
  'nothing-reconciled': [SUPPLIERS, [START], 'target: 0', 'reconciled: Supplier__c'],
};

test('a check holds when it is true, and only then', async (t) => {
  const files = Object.entries(pairs).flatMap(([name, [head, steps, holds, fails]]) => [
    [`${name}-holds.yaml`, scenario(head, ...steps, `expect: {${holds}}`)],
    [`${name}-fails.yaml`, scenario(head, ...steps, `expect: {${fails}}`)],
  ]);
  const { results, stderr } = await run(t, Object.fromEntries(files));
  assert.ok(results, stderr);
  const wrong = results.scenarios.filter((each) => each.id.endsWith('holds') !== (each.status === 'passed'));
  assert.deepEqual(wrong.map((each) => `${each.id}: ${each.failure?.message}`), []);
});

test('a mistyped scenario in a folder is refused, and other files are passed over', async (t) => {
  const others = { 'good.yaml': PASSING, 'flow.yaml': 'steps: [{http: {}}, {exec: [cat]}]', 'org.yaml': 'changeDataCapture: [Account]', 'data.json': '[{"start": 1}]' };
  assert.equal((await run(t, others)).status, 0);
  const typos = {
    'b.yaml': ['steps: [{expct: {target: 1}}]', 'step: [{create: {object: Account}}, {expect: {target: 1}}]', 'steps: [{start: {}}, {check: {}}]'],
    'b.json': ['{"stpes": [{"expect": {"target": 1}}]}', '{"steps": [{"expect": {"target": 1}}'],
  };
  for (const [name, texts] of Object.entries(typos))
    for (const text of texts) {
      const { status, stderr } = await run(t, { ...others, [name]: text });
      assert.equal(status, 2, text);
      assert.match(stderr, /b\.(yaml|json):\d/);
    }
});

test('a run with nothing to run fails, but an empty shard does not', async (t) => {
  assert.match((await run(t, PASSING, '--filter', 'a.yaml', '--filter', 'nothing')).stderr, /no scenario matches --filter "nothing"/);
  assert.equal((await run(t, PASSING, '--shard', '2/2')).status, 0);
  const cwd = scratch(t, { 'consumer.yaml': 'command: [sleep, "9"]\nfeatures: [cometd]' });
  const { status, stderr } = await orgsim(['conform', '--consumer', 'consumer.yaml', '--filter', '.pubsub', '--start-timeout', '100ms'], { cwd });
  assert.equal(status, 2);
  assert.match(stderr, /nothing is left to run/);
});
