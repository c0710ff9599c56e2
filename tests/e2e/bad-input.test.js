// A wrong call or file gives exit status 2, its place and the nearest valid name, before anything has run.
import assert from 'node:assert/strict';
import test from 'node:test';

import { ORDERS, order, PASSING, run, scenario, START } from './run-support.js';
import { orgsim, scratch } from './support.js';

const CHECK = 'expect: {target: 0}';
const ACCOUNT = 'create: {object: Account, as: elbtal, fields: {Name: E}}';
const steps = (...list) => scenario(ORDERS, ...list, CHECK);

/** [text, where the mistake begins in it, what is said] */
const mistakes = [
  [`nmae: x\n${PASSING}`, 'nmae', /unknown key "nmae"; did you mean "name"/],
  [steps('craete: {object: Account}'), 'craete', /did you mean "create"/],
  [steps('create: {object: Account, feilds: {}}'), 'feilds', /did you mean "fields"/],
  [steps('create: {object: Acount}'), 'Acount', /unknown object "Acount"; did you mean "Account"/],
  [steps('create: {object: Account, fields: {Phoen: x}}'), 'Phoen', /did you mean "Phone"/],
  [steps('create: {object: Account, fields: {NumberOfEmployees: many}}'), 'many', /NumberOfEmployees/],
  [steps('create: {object: Account, count: lots}'), 'lots', /count must be a whole number/],
  [steps(ACCOUNT, 'update: {record: elbtal, fields: {Webiste: x}}'), 'Webiste', /did you mean "Website"/],
  [steps(ACCOUNT, 'update: {record: elbatl, fields: {Name: x}}'), 'elbatl', /did you mean "elbtal"/],
  [steps(ACCOUNT, 'delete:\n      record: elbtal[2]'), 'elbtal[2]', /runs from elbtal\[1\] to elbtal\[1\]/],
  [steps(order('as: first'), 'delete: {record: first }'), 'first }', /names an event, not a record/],
  [steps(ACCOUNT, 'expect:\n      target:\n        - ${elbtl}'), '${elbtl}', /did you mean "elbtal"/],
  [steps(ACCOUNT, 'create: {object: Account, as: elbtal }'), 'elbtal }', /given already/],
  [steps('publish: {channel: /event/Ordr__e}'), '/event/Ordr__e', /Order__e/],
  [steps('publish: {channel: Order__e }'), 'Order__e }', /did you mean "\/event\/Order__e"/],
  [steps('transaction:\n      - wait: 1s'), 'wait', /cannot be part of a transaction/],
  [steps('advance: 3 days'), '3 days', /a duration such as/],
  [steps('expire: session'), 'session', /did you mean "sessions"/],
  [steps('fault: {at: pubsub.subscibe, cut: reset}'), 'pubsub.subscibe', /did you mean "pubsub.subscribe"/],
  [steps('start: {replayIdAproach: earliest}'), 'replayIdAproach', /did you mean "replayIdApproach"/],
  [steps('stop: {name: mian}'), 'mian', /did you mean "main"/],
  [steps('create: {object: Account, fields: {Tier__c: x}}', 'define: {objects: {Account: {fields: {Tier__c: text}}}}'), 'Tier__c', /Tier__c/],
  [steps('expect: {tagret: 1}'), 'tagret', /did you mean "target"/],
  [steps('expect: {fates: {droped: 1}}'), 'droped', /did you mean "dropped"/],
  [steps(order('as: first'), 'expect: {fates: {dropped: [frist]}}'), 'frist', /did you mean "first"/],
  [steps('expect: {requests: {oauth.tokn: 0}}'), 'oauth.tokn', /did you mean "oauth.token"/],
  [steps('expect: {requests: {target: {cuont: 0}}}'), 'cuont', /did you mean "count"/],
  [steps('expect: {records: {Acount: 0}}'), 'Acount', /did you mean "Account"/],
  [steps('expect: {journal: {refusd: 0}}'), 'refusd', /did you mean "refused"/],
  [steps('expect: {queues: {retry: 0}}'), 'retry', /unknown queue/],
  [steps('expect: {positions: {saved: {mian: null}}}'), 'mian', /did you mean "main"/],
  [steps('expect: {target: {$gt: 1}}'), '$gt', /did you mean "\$gte"/],
  [steps(ACCOUNT, 'emit: {object: Account, recordIds: [elbtal]}'), 'elbtal]', /write "\$\{elbtal\}"/],
  [steps('emit: {channel: /event/Order__e, raw: ff}'), 'raw', /"raw"; the choices are .*bytes/],
  [steps('create: {object: Account, Name: x}'), 'Name: x', /unknown key "Name"; the choices are object, fields, /],
  [steps('create: {object: Account, fields: {Loyalty_Points__c: 1}}'), 'Loyalty', /field "Loyalty_Points__c"$/],
  [steps('expect:\n    target: 1'), 'target', /unknown key "target"; did you mean to put it under "expect"\?/],
  [steps('fault: {at: target, status: 503}'), 'status', /did you mean to put it under "reply"\?/],
  [steps('start'), 'start', /not "start"; write `start: \{\}`/],
  [steps('wait'), 'wait', /not "wait"; write `wait: VALUE`/],
  [steps('expect: {target: [{id: ${a}}]}'), '{a}', /between brackets, quote a value that has a bracket of its own/],
  [steps('expect: {fates: {}}'), 'fates', /could not fail/],
  [steps('expect:\n      within: 5s'), 'within', /checks nothing/],
  [scenario(ORDERS, START), 'steps', /no `expect`/],
  [scenario('name: x', START, CHECK), 'start', /needs the scenario to have a `sender`/],
  [`org: defalt\n${PASSING}`, 'defalt', /default/],
  [`flow: forwrd\n${PASSING}`, 'forwrd', /forward/],
  [`cases: {a: {sender: {eventType: platform}}}\n${PASSING}`, 'platform}', /did you mean "platform-event"/],
];

test('each mistake in a scenario is refused at its place', async (t) => {
  const files = mistakes.map((_, i) => `${i}.yaml`);
  const folder = scratch(t, Object.fromEntries(mistakes.map(([text], i) => [files[i], text])));
  const { status, stdout, stderr } = await orgsim(['check', ...files], { cwd: folder });
  assert.deepEqual([status, stdout], [2, '']);
  mistakes.forEach(([text, mark, message], i) => {
    const before = text.slice(0, text.indexOf(mark)).split('\n');
    const said = stderr.split('\n').find((line) => line.startsWith(`${files[i]}:`)) ?? stderr;
    assert.ok(said.startsWith(`${files[i]}:${before.length}:${before.at(-1).length + 1}: `), `${said}\n${text}`);
    assert.match(said, message);
  });
});

test('one wrong file keeps every scenario from running', async (t) => {
  const { status, stdout, stderr, results } = await run(t, { 'a.yaml': PASSING, 'b.yaml': mistakes[3][0] });
  assert.deepEqual([status, stdout, results], [2, '', undefined]);
  assert.match(stderr, /^\.\/b\.yaml:3:22: unknown object/);
});

test('wrong calls', async (t) => {
  const cwd = scratch(t, { 'a.yaml': PASSING, 'empty.yaml': '', 'none/notes.txt': '', 'known.txt': '# ours\nb\n', 'r.json': '{"a":' });
  for (const [args, message] of [
    [['run', 'missing.yaml'], /missing\.yaml/],
    [['run', 'empty.yaml'], /empty\.yaml:1:1: a scenario is a mapping/],
    [['run', 'none'], /no scenario file/],
    [['run', 'a.yaml', '--filter', 'zzz'], /no scenario matches/],
    [['run', 'a.yaml', '--shard', '3/2'], /--shard must be/],
    [['run', 'a.yaml', '--known-failures', 'known.txt'], /known\.txt:2:1: unknown scenario "b"; the choices are a, a\.yaml/],
    [['explore', 'a.yaml', '--runs', '0'], /--runs/],
    [['serve', '--port', '70000'], /--port/],
    [['serve', '--port', '0', '--bind', 'somewhere'], /--bind/],
    [['schema', 'orgs'], /did you mean "org"/],
    [['report', 'r.json'], /r\.json:1:\d+/],
  ]) {
    const { status, stderr } = await orgsim(args, { cwd });
    assert.equal(status, 2, `${args}: ${stderr}`);
    assert.match(stderr, message);
  }
});

test('a flow runs a command only with --allow-exec', async (t) => {
  const { status, stderr } = await run(t, `flow: {steps: [{exec: [cat]}]}\n${PASSING}`);
  assert.equal(status, 2);
  assert.match(stderr, /--allow-exec/);
});

test('check tells orgs, flows and senders from scenarios', async (t) => {
  const files = { 'o.yaml': 'changeDataCapture: [Account]', 'f.yaml': 'steps: [{http: {}}]', 's.yaml': ORDERS, 'a.yaml': PASSING };
  const cwd = scratch(t, { ...files, 'bad.yaml': 'changeDataCapture: [Acount]' });
  const { status, stdout, stderr } = await orgsim(['check', ...Object.keys(files), 'bad.yaml'], { cwd });
  assert.equal(stdout, 'o.yaml: ok (an org)\nf.yaml: ok (a flow)\ns.yaml: ok (a sender)\na.yaml: ok (1 scenario)\n');
  assert.equal(status, 2);
  assert.match(stderr, /^bad\.yaml:1:21: .*"Account"/);
});

test('check tells the kinds of file apart, and a folder run passes over all but scenarios', async (t) => {
  const files = {
    'org.yaml': 'extends: default',
    'flow.yaml': 'description: Passes it on\nsteps: [{http: {}}]',
    'send.yaml': `name: Orders\n${ORDERS}\nstate: orders.db`,
    'consumer.yaml': 'command: [node, app.js]\norg: org.yaml',
  };
  const cwd = scratch(t, { ...files, 'a.yaml': PASSING });
  const { stdout, stderr } = await orgsim(['check', ...Object.keys(files), '.'], { cwd });
  assert.deepEqual(stdout.match(/\(.*\)/g), ['(an org)', '(a flow)', '(a sender)', '(a consumer)', '(1 scenario)'], stderr);
});

test('a scenario whose steps are mistyped is not passed over in a folder', async (t) => {
  const { status, stderr } = await run(t, { 'a.yaml': PASSING, 'b.yaml': `${ORDERS}\nstpes: [{expect: {target: 1}}]` });
  assert.match(stderr, /"stpes"; did you mean "steps"/);
  assert.equal(status, 2);
});
