// `orgsim run` and `orgsim report`: what is picked, what is reported, and how a run ends.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import xml2js from 'xml2js';

import { FAILING, ORDERS, order, PASSING, run, scenario, START } from './run-support.js';
import { launch, orgsim, program, scratch, start, until } from './support.js';

const HOSTILE = 'name: "<b> & \\"q\\" | \\e[31m ]]>"\n';
const ids = (results) => results.scenarios.map((each) => each.id);

test('a failure is told with its place, both sides and the journal, in every report', async (t) => {
  const wrong = scenario(ORDERS, START, order(), 'expect: {target: [{channel: other}]}');
  const { status, stdout, results, read } = await run(t, { 'a.yaml': PASSING, 'b.yaml': HOSTILE + wrong });
  assert.equal(status, 1);
  assert.match(stdout, /^PASS {2}a {2}\(1 delivered\)$/m);
  assert.match(stdout, /b\.yaml:6:14: expect target: \[0\]\.channel: expected "other", got "\/event\/Order__e"/);
  assert.match(stdout, /expected \[\{"channel":"other"\}\]\n +actual {3}\[\{"channel":"\/event/);
  assert.match(stdout, /#\d+ The target answered 200 to POST/);
  assert.match(stdout, /\n1 passed, 1 failed\n$/);
  assert.ok(!stdout.includes('\x1b'));

  assert.deepEqual(results.summary, { passed: 1, failed: 1, skipped: 0 });
  const [good, bad] = results.scenarios;
  assert.deepEqual([good.name, good.file, good.status, good.fates.delivered], ['a', './a.yaml', 'passed', 1]);
  assert.deepEqual([bad.status, bad.failure.line], ['failed', 6]);
  assert.equal(JSON.parse(read(`report/${good.journal}`).split('\n')[0]).step, 'start');
  assert.equal(JSON.parse(read(`report/${good.events}`))[0].fate, 'delivered');

  const { testsuites } = await xml2js.parseStringPromise(read('report/junit.xml'));
  assert.deepEqual([testsuites.$.tests, testsuites.$.failures], ['2', '1']);
  const failed = testsuites.testsuite[0].testcase[1];
  assert.equal(failed.$.name, '<b> & "q" | \ufffd[31m ]]>');
  assert.equal(failed.failure[0].$.message, bad.failure.message);
  assert.ok(read('report/summary.md').includes('| \\<b\\> \\& "q" \\|'));
  assert.match(read('report/index.html'), /<html/);
});

test('cases, vars, and an org and flow beside the scenario', async (t) => {
  const twins = `name: Twins
org: data/org.yaml
flow: data/flow.yaml
vars: {channel: /event/Own__e, wanted: [{ref: "\${channel}"}]}
cases: {pubsub: {}, cometd: {sender: {transport: cometd}}, wrong: {vars: {channel: /event/Other__e}}}
sender: {eventType: platform-event, channelName: "\${channel}"}
steps:
  - start: {}
  - publish: {channel: "\${channel}"}
  - expect: {target: [{channel: /event/Own__e}], journal: {stepped: [{step: own}]}}
`;
  const { results, read, stderr } = await run(t, {
    'deep/twins.yaml': twins,
    'deep/data/org.yaml': 'events: {Own__e: {fields: {A__c: text}}, Other__e: {fields: {A__c: text}}}',
    'deep/data/flow.yaml': 'steps: [{name: own, http: {}}]',
    'twins.yaml': `cases: {pubsub: {}}\n${PASSING}`,
  });
  assert.ok(results, stderr);
  assert.deepEqual(
    results.scenarios.map(({ name, id, status }) => `${name} ${id} ${status}`),
    ['Twins [pubsub] twins.pubsub passed', 'Twins [cometd] twins.cometd passed', 'Twins [wrong] twins.wrong failed', 'twins [pubsub] twins.pubsub-2 passed'],
  );
  assert.match(read('report/journals/twins.cometd.jsonl'), /"transport":"cometd"/);
});

test('filters pick by name, tag and requirement', async (t) => {
  const files = { 'a.yaml': `name: Lost Orders\n${PASSING}`, 'b.yaml': `tags: [weekend]\n${PASSING}`, 'c.yaml': `covers: [SOME-ID]\n${PASSING}`, 'd.yaml': PASSING };
  const { results } = await run(t, files, '--filter', 'lost ord', '--filter', 'weekend', '--filter', 'SOME-ID');
  assert.deepEqual(ids(results), ['a', 'b', 'c']);
});

test('shards cover the suite once, and merge to its result', async (t) => {
  const cwd = scratch(t, { 's/a.yaml': PASSING, 's/b.yaml': FAILING, 's/c.yaml': PASSING });
  const statuses = [];
  for (const i of [1, 2]) statuses.push((await orgsim(['run', 's', '--shard', `${i}/2`, '--report', `r${i}`], { cwd })).status);
  const merged = await orgsim(['report', 'r1', 'r2/results.json', '--report', 'all'], { cwd });
  assert.deepEqual([...statuses, merged.status], [0, 1, 1]);
  const results = JSON.parse(fs.readFileSync(path.join(cwd, 'all/results.json'), 'utf8'));
  assert.deepEqual([ids(results), results.summary], [['a', 'c', 'b'], { passed: 2, failed: 1, skipped: 0 }]);
  for (const { journal } of results.scenarios) assert.ok(fs.existsSync(path.join(cwd, 'all', journal)));
  assert.equal(merged.stderr, '');
  assert.match((await orgsim(['report', 'r1', 'r2', '--report', './r2'], { cwd })).stderr, /overwrite its journals/);
  assert.match((await orgsim(['report', 'r1', 'r1'], { cwd })).stderr, /1\/2 is counted twice\n.*only 1 of 2 shards/);
  assert.equal((await orgsim(['report', 'r1', '--report', 'part'], { cwd })).status, 3);
  assert.equal((await orgsim(['report', 'part', 'r2'], { cwd })).status, 1);
});

test('a known failure is let through until it passes', async (t) => {
  const known = { 'known.txt': '\ufeff# ours\r\n\r\nb\r\n', 'a.yaml': PASSING };
  const still = await run(t, { ...known, 'b.yaml': FAILING }, '--known-failures', 'known.txt');
  assert.deepEqual([still.status, still.results.summary], [0, { passed: 1, failed: 0, skipped: 1 }]);
  const fixed = await run(t, { ...known, 'b.yaml': PASSING }, '--known-failures', 'known.txt');
  assert.equal(fixed.status, 1);
  assert.match(fixed.stdout, /known\.txt:3:1: this known failure passes now/);
});

test('a terminal gets progress, and colour unless NO_COLOR is set', async (t) => {
  const cwd = scratch(t, { 'a.yaml': PASSING });
  const onTerminal = async (NO_COLOR) => {
    const spawner = 'import pty, sys; pty.spawn(sys.argv[1:])';
    return (await launch('python3', ['-c', spawner, program, 'run', 'a.yaml'], { cwd, env: { TERM: 'xterm', NO_COLOR } }).done).stdout;
  };
  assert.ok((await onTerminal('')).includes('0 of 1 done \r\x1b[K\x1b[32mPASS'));
  assert.ok((await onTerminal('1')).includes('0 of 1 done \r\x1b[KPASS'));
});

test('a report folder that cannot be written is exit status 3', async (t) => {
  const { status, stderr } = await run(t, { 'a.yaml': PASSING, report: 'a file' });
  assert.equal(status, 3);
  assert.match(stderr, /report: cannot write the report there/);
});

const ENDLESS = scenario(ORDERS, START, ...Array(75).fill('wait: 400d'), 'expect: {target: 0}');
const childrenOf = (pid) => fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);

for (const jobs of ['1', '2']) {
  test(`Ctrl-C with ${jobs} jobs reports what has ended, and leaves no worker`, async (t) => {
    const cwd = scratch(t, { 'a.yaml': PASSING, 'b.yaml': ENDLESS, 'c.yaml': ENDLESS });
    const child = start(t, ['run', '.', '--jobs', jobs, '--report', 'r'], { cwd });
    await until(() => child.out.includes('PASS'));
    const workers = childrenOf(child.pid);
    child.kill('SIGINT');
    assert.equal((await child.done).status, 3);
    const results = JSON.parse(fs.readFileSync(path.join(cwd, 'r/results.json'), 'utf8'));
    assert.deepEqual([results.interrupted, results.summary], [true, { passed: 1, failed: 0, skipped: 2 }]);
    assert.equal(workers.length, jobs === '1' ? 0 : 2);
    for (const pid of workers) assert.ok(!fs.existsSync(`/proc/${pid}`));
  });
}

test('a long scenario is begun first, and reported in its place', async (t) => {
  const slow = scenario(ORDERS, START, 'wait: 20d', 'expect: {target: 0}');
  const { folder, results } = await run(t, { 'a.yaml': slow, 'b.yaml': `tags: [long]\n${PASSING}` }, '--jobs', '1');
  assert.deepEqual(results.scenarios.map((each) => [each.id, each.status]), [['a', 'passed'], ['b', 'passed']]);
  const [a, b] = results.scenarios.map((each) => fs.statSync(path.join(folder, 'report', each.journal)).mtimeMs);
  assert.ok(b < a);
});

test('a worker that dies fails its scenario, and the rest still run', async (t) => {
  const cwd = scratch(t, { 'a.yaml': ENDLESS, 'b.yaml': ENDLESS, 'c.yaml': PASSING });
  const child = start(t, ['run', '.', '--jobs', '2'], { cwd });
  const busy = (pid) => fs.readdirSync(`/proc/${pid}/task`).length > 1;
  await until(() => childrenOf(child.pid).filter(busy).length === 2);
  for (const pid of childrenOf(child.pid)) process.kill(pid, 'SIGKILL');
  const { status, stdout } = await child.done;
  assert.equal(status, 3);
  assert.match(stdout, /a\.yaml: orgsim crashed[^]*1 passed, 2 failed/);
});

test('the journal lines of a failure are short, and leave out events that nobody subscribed to', async (t) => {
  const account = 'create: {object: Account, fields: {Name: Elbtal}}';
  const long = `publish: {channel: /event/Order__e, fields: {Ref__c: ${'x'.repeat(250)}}}`;
  const story = (check) => scenario(ORDERS, START, account, long, `expect: {${check}}`);
  const { stdout } = await run(t, { 'a.yaml': story('fates: {delivered: 2}'), 'b.yaml': story('target: 2') });
  const lines = stdout.match(/#\d+ .*/g);
  assert.deepEqual(lines.map((line) => line.split(' ')[3]), ['published', 'answered']);
  assert.doesNotMatch(lines[0], /payload|eventId|expiresAt/);
  assert.ok(lines[1].length < 170, lines[1]);
});

test('a folder may hold scenarios in JSON, beside other JSON', async (t) => {
  const story = { name: 'In JSON', steps: [{ expect: { records: { Account: 0 } } }] };
  const files = { 'a.json': JSON.stringify(story), 'package.json': '{"name": "x"}', 'broken-upload.json': '{' };
  const { status, results, stderr } = await run(t, files);
  assert.equal(status, 0, stderr);
  assert.deepEqual(ids(results), ['a']);
});

test('the password of a caller stays out of the journal', async (t) => {
  const call = 'post: {path: /in, body: x, caller: {user: erp, password: open-sesame}}';
  const { status, read } = await run(t, scenario('sender: {https: /in}', START, call, 'expect: {target: 1}'));
  assert.equal(status, 0);
  assert.doesNotMatch(read('report/journals/a.jsonl'), /sesame/);
});
