// Flow files under `orgsim run`: their mistakes, their confinement, `exec`, and what `reconciled` reports.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { launch, orgsim, root, scratch } from './support.js';

const post = (body, reply) => ({ post: { path: '/in', body, reply } });

/** Runs a scenario whose flow is the YAML text `flow`, in a file of its own. */
function run(t, flow, { steps = [{ expect: { target: 0 } }], options = [], files = {} } = {}) {
  const scenario = { name: 'A flow', sender: { https: '/in' }, flow: 'flow.yaml', steps: [{ start: {} }, ...steps] };
  const cwd = scratch(t, { 'story/flow.yaml': flow, 'story/scenario.yaml': JSON.stringify(scenario), ...files });
  return orgsim(['run', ...options, 'story/scenario.yaml'], { cwd }).then((result) => ({ ...result, cwd }));
}

const mistakes = [
  ['steps: [{htpp: {}}]', /flow\.yaml:1:10: .*"http"/],
  ['steps: [{call: chld}]\nprocesses: {child: []}', /flow\.yaml:1:16: .*"child"/],
  ['steps: [{enqueue: rety}]\nqueues: {retry: {}}', /flow\.yaml:1:19: .*"retry"/],
  ['steps: [{set: {body: "${bdy.x}"}}]', /flow\.yaml:1:2\d: .*"body"/],
  ['steps: [{check: {body: {$exat: 1}}}]', /flow\.yaml:1:25: .*\$exact/],
  ['steps: [{check: {}}]', /needs something to check/],
  ['steps: [{route: [{steps: []}, {steps: []}]}]', /never taken/],
  ['steps: [{salesforce: {operation: upsert, object: Account, externalId: Key__c}}]', /among its `fields`/],
  ['steps: [{salesforce: {operation: delete, object: Account}}]', /needs the record's `id`/],
  ['steps: [{mail: {to: "a@example.com\\nBcc: b@example.com"}}]', /one bare mail address/],
  ['steps: [{http: {url: "file:notes.txt"}}]', /must begin with/],
  ['steps: [{http: {headers: {"A B": c}}}]', /header's name/],
  ['steps: [{exec: []}]', /needs a command/],
  ['steps: []\nqueues: {retry: {retryInterval: 0}}', /above zero/],
  ['onError: []', /needs `steps`/],
  ['extends: customer-mastr', /"customer-master"/],
  ['extends: flow.yaml', /in a circle/],
];

test('a mistake in a flow is refused with its place', async (t) => {
  for (const [flow, message] of mistakes) {
    const { status, stderr } = await run(t, flow);
    assert.match(stderr, message, flow);
    assert.match(stderr, /flow\.yaml:\d+:\d+: /, flow);
    assert.equal(status, 2, flow);
  }
});

test('a scenario cannot name an address, run a command or post a file from elsewhere', async (t) => {
  const address = await run(t, 'steps: [{http: {url: "http://127.0.0.1:0/"}}]');
  assert.match(address.stderr, /only the simulated target/);
  assert.equal(address.status, 2);

  const steps = [post('x'), { expect: { target: 0 } }];
  const command = await run(t, 'steps: []\nonError: [{exec: [touch, ran]}]', { steps });
  assert.match(command.stderr, /--allow-exec/);
  assert.equal(command.status, 2);

  const file = await run(t, 'steps: []', {
    steps: [{ post: { path: '/in', file: '../private.xml' } }, { expect: { target: 0 } }],
    files: { 'private.xml': '<a/>' },
  });
  assert.match(file.stderr, /must be beside the scenario/);
  assert.equal(file.status, 2);
});

test('an upload in a wrong encoding is refused, with nothing on standard error', async (t) => {
  const upload = Buffer.from('<?xml version="1.0" encoding="Shift_JIS"?><Account>\x81\xff\xff</Account>', 'latin1');
  const flow = 'steps: [{skyvva: {integration: SAP, interface: AccountContactAutoSwitch_IN}}]';
  const { status, stdout, stderr } = await run(t, flow, {
    files: { 'story/upload.xml': upload },
    steps: [{ post: { path: '/in', file: 'upload.xml', reply: { status: 400 } } }, { expect: { records: { Account: 0 } } }],
  });
  assert.deepEqual([status, stderr], [0, ''], stdout);
});

test('the exec example passes', async () => {
  const { status, stdout } = await orgsim(['run', '--allow-exec', path.join(root, 'examples/exec/scenario.yaml')]);
  assert.equal(status, 0, stdout);
});

const moody = `
  import fs from 'node:fs';
  import { createInterface } from 'node:readline';
  fs.appendFileSync('pids', process.pid + '\\n');
  let count = 0;
  for await (const line of createInterface({ input: process.stdin })) {
    const { body } = JSON.parse(line);
    if (body === 'crash') process.exit(1);
    else if (body === 'chatter') console.log('debugging');
    else if (body === 'refuse') console.log('{"error":"not today"}');
    else console.log(JSON.stringify({ body: { count: ++count, length: body.length } }));
  }`;

test('one child serves every message, is replaced after trouble, and ends with the run', async (t) => {
  const failed = (code, text) => ({ status: 500, body: { code, error: { $contains: text } } });
  const { status, stdout, cwd } = await run(t, 'steps: [{exec: [node, moody.mjs]}]', {
    options: ['--allow-exec'],
    files: { 'story/moody.mjs': moody },
    steps: [
      post('one', { body: { count: 1 } }),
      post('refuse', failed('EXEC_REJECTED', 'not today')),
      post('x'.repeat(1_000_000), { body: { count: 2, length: 1_000_000 } }),
      post('crash', failed('EXEC_FAILED', 'ended without answering')),
      post('chatter', failed('EXEC_FAILED', 'one line of JSON')),
      post('again', { body: { count: 1 } }),
      { expect: { messages: 6 } },
    ],
  });
  assert.equal(status, 0, stdout);
  const pids = fs.readFileSync(path.join(cwd, 'story/pids'), 'utf8').trim().split('\n');
  assert.equal(pids.length, 3);
  for (const pid of pids) assert.ok(!fs.existsSync(`/proc/${pid}`));
});

test('a command that does not exist fails the message', async (t) => {
  const steps = [post('x', { body: { error: { $contains: 'could not be started' } } }), { expect: { messages: 1 } }];
  const { status, stdout } = await run(t, 'steps: [{exec: [./missing]}]', { steps, options: ['--allow-exec'] });
  assert.equal(status, 0, stdout);
});

test('a reply that differs fails the post step', async (t) => {
  const { status, stdout } = await run(t, 'steps: []', { steps: [post('x', { status: 201 }), { expect: { target: 0 } }] });
  assert.match(stdout, /status: expected 201, got 200/);
  assert.equal(status, 1);
});

test('reconciled names each difference', async (t) => {
  const cwd = scratch(t, {
    'apart.yaml': `
name: Apart
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
flow: customer-master
steps:
  - start: {}
  - create: {object: Account, as: a, count: 3, fields: {Name: "Customer \${n}", Phone: "100"}}
  - stop: {}
  - update: {record: "a[1]", fields: {Phone: null, Website: example.com}}
  - delete: {record: "a[2]"}
  - create: {object: Account, fields: {Name: New}}
  - expect: {reconciled: Account}`,
  });
  const { status, stdout } = await orgsim(['run', 'apart.yaml'], { cwd });
  const differences = [...stdout.matchAll(/Account 001\w{15}:? (.*customer master.*)/g)].map((found) => found[1]);
  assert.deepEqual(differences, [
    'Phone is null in the org, but "100" in the customer master',
    'Website is "example.com" in the org, but was never sent to the customer master',
    'is missing from the customer master',
    'is in the customer master, but not in the org',
  ]);
  assert.equal(status, 1);
});

test('secret headers reach no journal, report or error', async (t) => {
  const headers = { Authorization: 'Bearer hush-1', 'X-Api-Key': 'hush-2', 'X-Order': 'A-1' };
  const deliver = { name: 'Deliver', http: { headers: { 'X-Token': 'hush-3' } } };
  const flow = {
    steps: [{ set: { headers } }, deliver, { check: { headers: { 'X-Api-Key': 'hush-4' } } }],
    onError: [{ mail: { to: 'support@example.com' } }, { check: { headers: { $exact: {} } } }],
  };
  const steps = [{ start: { flow } }, { post: { path: '/notes', body: 'hello' } }, { expect: { target: 2 } }];
  const cwd = scratch(t, { 'case.yaml': JSON.stringify({ sender: { https: '/notes' }, flow, steps }) });
  const { stdout } = await orgsim(['run', 'case.yaml', '--report', 'out'], { cwd });
  const { stdout: written } = await launch('grep', ['-rh', '', 'out'], { cwd }).done;
  assert.match(written, /"Authorization":"\*\*\*","X-Api-Key":"\*\*\*","X-Order":"A-1"/);
  assert.match(written, /a secret header is not as expected/);
  assert.doesNotMatch(stdout + written, /hush-\d/);
});

const inline = (t, command, scenario) =>
  orgsim([command, 'case.yaml'], { cwd: scratch(t, { 'case.yaml': JSON.stringify(scenario) }) });
const write = (operation, object, fields, id) => ({ salesforce: { operation, object, fields, id } });

test('a flow that feeds on its own writes fails as a loop, and a busy one does not', async (t) => {
  const changes = { channelName: '/data/AccountChangeEvent' };
  const id = '${body.data.payload.ChangeEventHeader.recordIds[0]}';
  const touch = write('update', 'Account', { Description: '${message}' }, id);
  const copy = write('create', 'Account', { Name: 'Copy' });
  const account = (count) => ({ create: { object: 'Account', count, fields: { Name: 'A' } } });
  const run = (sender, flow, ...steps) =>
    inline(t, 'run', { sender, flow: { steps: flow }, steps: [{ start: {} }, ...steps, { wait: '1m' }, { expect: { mail: 0 } }] });
  const loops = [
    [changes, [touch], account(1), /loop.* 20 times.*wrote the Account 001/],
    [changes, [copy, copy], account(1), /loop.*wrote the Account 001/],
    [{ channelName: '/topic/Account' }, [copy], account(1), /loop.*wrote the Account 001/],
    [{ channelName: '/event/Order__e' }, [write('create', 'Order__e', {})], { publish: { channel: '/event/Order__e' } }, /loop.*on \/event\/Order__e/],
  ];
  for (const [sender, flow, step, pattern] of loops) {
    const { status, stdout } = await run(sender, flow, step);
    assert.match(stdout, pattern);
    assert.equal(status, 1);
  }
  const created = { body: { data: { payload: { ChangeEventHeader: { changeType: 'CREATE' } } } } };
  const busy = await run(changes, [{ route: [{ when: created, steps: [touch] }] }], ...Array(30).fill(account(1)));
  assert.equal(busy.status, 0, busy.stdout);
});

test('names in filters and flow steps are checked against the org', async (t) => {
  const check = (keys, ...steps) =>
    inline(t, 'check', { sender: { channelName: '/data/ChangeEvents' }, ...keys, steps: [...steps, { expect: { target: 0 } }] });
  const mistakes = [
    [[{ sender: { channelName: '/data/ChangeEvents', 'Event Filter': 'Contact, Acount' } }], /"Acount"; did you mean "Account"/],
    [[{}, { start: { eventFilter: ['Contcat'] } }], /did you mean "Contact"/],
    [[{ flow: { steps: [], onError: [write('create', 'Acount', {})] } }], /did you mean "Account"/],
    [[{ flow: { steps: [write('create', 'Account', { Phnoe: '1' })] } }], /did you mean "Phone"/],
    [[{ flow: 'jms-retry' }], /Mirror__c/],
  ];
  for (const [given, pattern] of mistakes) {
    const { status, stderr } = await check(...given);
    assert.match(stderr, pattern);
    assert.equal(status, 2);
  }
  const later = await check({ flow: { steps: [write('create', 'Late__c', {})] } }, { define: { objects: { Late__c: {} } } });
  assert.deepEqual([later.status, later.stderr], [0, '']);

  const channel = await check({ sender: { channelName: '/event/Ordr__e' } });
  assert.match(channel.stderr, /^warning: .*did you mean "\/event\/Order__e"/);
  assert.equal(channel.status, 0);
  const managed = { eventType: 'change-data-capture', subscriptionModel: 'salesforce-managed', managedSubscriptionName: 'Nope' };
  assert.match((await check({ sender: managed })).stderr, /^warning: .*unknown managed subscription "Nope"/);
});
