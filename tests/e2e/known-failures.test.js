// A known failure is let through for its own reason only, however the command is typed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import { conform, flawed } from './conform-support.js';
import { ACCOUNTS, FAILING, ORDERS, PASSING, START, order, run, scenario } from './run-support.js';
import { orgsim, scratch } from './support.js';

const REFUSE = 'fault: {at: target, reply: {status: 500}}';
const LOST = scenario(ORDERS, START, REFUSE, order(), order(), 'expect: {target: 2, errors: 0}');
const KNOWN = ['--known-failures', 'known.txt'];
const UPDATE = [...KNOWN, '--update-known-failures'];

test('the list means the same from any folder, for any spelling and any part of the suite', async (t) => {
  const cases = `${FAILING}cases: {one: {}, two: {}}\n`;
  const first = await run(t, { 'a/lost.yaml': LOST, 'b/lost.yaml': PASSING, 'b/more.yaml': cases }, ...UPDATE);
  const { folder } = first;
  assert.equal(first.status, 1);
  assert.equal(
    first.read('known.txt'),
    'a/lost.yaml => expect 1: target: expected 2, got a list of 1; 1 lost (saved-on-receipt)\n' +
      'b/more.yaml [one] => expect 1: target: expected 2, got a list of 1\n' +
      'b/more.yaml [two] => expect 1: target: expected 2, got a list of 1\n',
  );
  fs.symlinkSync('a', path.join(folder, '.link'));
  for (const [where, paths, counts] of [
    ['.', ['b', './a/'], '1 passed, 0 failed, 3 skipped'],
    ['b', ['lost.yaml'], '1 passed, 0 failed'],
    ['b', ['../.link/lost.yaml'], '0 passed, 0 failed, 1 skipped'],
    ['/', [folder], '1 passed, 0 failed, 3 skipped'],
  ]) {
    const cwd = path.resolve(folder, where);
    const list = path.relative(cwd, path.join(folder, 'known.txt'));
    const { stdout, stderr } = await orgsim(['run', ...paths, '--known-failures', list, '--seed', '7'], { cwd });
    assert.equal(stderr + stdout.trim().split('\n').at(-1), counts);
  }
  fs.writeFileSync(path.join(folder, 'known.txt'), 'lost-2\n');
  assert.match((await orgsim(['run', '.', ...KNOWN], { cwd: folder })).stderr, /known.txt:1:1: "lost-2" could be "b\/lost.yaml" or "a\/lost.yaml"/);
});

test('a new reason fails the gate', async (t) => {
  const known = (await run(t, LOST, ...UPDATE)).read('known.txt');
  const again = (text) => run(t, { 'known.txt': known, 'a.yaml': text }, ...KNOWN);
  assert.equal((await again(`# Moved down.\n${LOST.replace(START, `${START}\n  - wait: 1s`)}`)).status, 0);
  for (const changed of [
    LOST.replace('500}', '500}, times: 2'),
    LOST.replace(REFUSE, 'stop: {}'),
    LOST.replace('errors: 0', 'errors: 1'),
    LOST.replace(START, `${START}\n  - expect: {target: 2}`),
    scenario(ORDERS, order(), START, order(), 'expect: {target: 2}'),
  ]) {
    const { status, stdout } = await again(changed);
    assert.equal(status, 1, changed);
    assert.match(stdout, /known.txt:1:1: this known failure has a new reason\n +listed: .*\n +now: /);
  }
});

test('a known mismatch hides no other in the same check, and a known idle fault no other', async (t) => {
  const sent = (...quantities) => quantities.map((n) => `publish: {channel: /event/Order__e, fields: {Ref__c: A, Qty__c: ${n}}}`);
  const body = (ref, n) => `{data: {payload: {Ref__c: ${ref}, Qty__c: ${n}}}}`;
  const idle = (point) => `fault: {at: ${point}, error: service.unavailable}`;
  for (const [before, after, check] of [
    [sent(1), sent(2), `target: [${body('B', 1)}]`],
    [sent(1, 2), sent(1, 3), `target: [${body('B', 1)}, ${body('A', 2)}]`],
    [sent(1), sent(9), `target: [${body('A', 1)}, ${body('A', 2)}]`],
    [sent(1), [...sent(1), 'restart: {}'], 'requests: {target: 2, pubsub.subscribe: 1}'],
    [[idle('pubsub.commit'), ...sent(1)], [idle('pubsub.commit'), ...sent(1), idle('pubsub.getSchema')], 'target: 1'],
  ]) {
    const file = (steps) => scenario(ORDERS, START, ...steps, `expect: {${check}}`);
    const known = (await run(t, file(before), ...UPDATE)).read('known.txt');
    const again = (steps) => run(t, { 'known.txt': known, 'a.yaml': file(steps) }, ...KNOWN);
    assert.equal((await again(before)).status, 0, known);
    assert.match((await again(after)).stdout, /this known failure has a new reason/, known);
  }
});

test('the list that an update writes can be read, whatever a file or a case is called', async (t) => {
  const files = { 'x => y.yaml': FAILING, 'b.yaml': `${FAILING}cases: {"on => off": {}, "c # [d]": {}}\n` };
  const { folder } = await run(t, files, ...UPDATE);
  for (const [paths, skipped] of [[['.'], 3], [['b.yaml'], 2], [['x => y.yaml'], 1]]) {
    const { stdout, stderr } = await orgsim(['run', ...paths, ...KNOWN], { cwd: folder });
    assert.equal(stderr + stdout.trim().split('\n').at(-1), `0 passed, 0 failed, ${skipped} skipped`);
  }
});

test('an update drops the lines of files and cases that are gone', async (t) => {
  const files = { 'known.txt': 'gone.yaml => old\nb.yaml [gone] => old\n', 'b.yaml': `${FAILING}cases: {kept: {}}\n` };
  assert.match((await run(t, files, ...KNOWN)).stderr, /known.txt:1:1: unknown scenario "gone.yaml"/);
  const updated = await run(t, files, ...UPDATE);
  assert.equal(updated.read('known.txt'), 'b.yaml [kept] => expect 1: target: expected 2, got a list of 1\n');
  assert.equal((await run(t, { ...files, 'known.txt': 'mistyped-id\n' }, ...UPDATE)).status, 2);
});

test('a reason has nothing that the seed decides', async (t) => {
  const create = 'create: {object: Account, fields: {Name: A}}';
  const header = (pattern) => scenario(ACCOUNTS, START, create, `expect: {target: [{data: {payload: {ChangeEventHeader: ${pattern}}}}]}`);
  const files = {
    'key.yaml': header('{transactionKey: x}'),
    'whole.yaml': header('5'),
    'body.yaml': scenario(ORDERS, START, order(), 'expect: {journal: {call: [{body: x}]}}'),
    'far.yaml': scenario(`${ORDERS}\norg: {extends: default, latency: {min: 1ms, max: 9s}}`, START, order('count: 30'), 'wait: 5s', 'kill: {}', 'expect: {target: 31}'),
  };
  const reasons = async (seed) => (await run(t, files, '--seed', seed)).results.scenarios.map(({ failure }) => failure.reason);
  const first = await reasons('1');
  for (const seed of ['2', '3', '4']) assert.deepEqual(await reasons(seed), first);
  assert.equal(new Set(first).size, 4);
});

test('an update gives old lines their reasons, and keeps comments and what did not run', async (t) => {
  const files = { 'known.txt': '# ours\r\nb\r\n\r\nfixed.yaml\r\nx/c.yaml => old\r\n', 'b.yaml': FAILING, 'fixed.yaml': PASSING, 'x/c.yaml': FAILING };
  const old = await run(t, files, ...KNOWN, '--filter', 'b.yaml');
  assert.deepEqual([old.status, old.stderr], [0, 'warning: known.txt:2: a line without a reason lets any failure through; --update-known-failures adds reasons\n']);
  const updated = await run(t, files, ...UPDATE, '--filter', 'b.yaml', '--filter', 'fixed');
  assert.equal(updated.read('known.txt'), '# ours\nb.yaml => expect 1: target: expected 2, got a list of 1\n\nx/c.yaml => old\n');
});

test("a consumer's known flaw is let through, and another in the same scenario is not", async (t) => {
  const list = path.join(scratch(t), 'known.txt');
  const gate = (flaw, ...more) =>
    conform(t, ['--features', 'cometd', '--filter', 'hard-values.cometd', '--known-failures', list, ...more, '--', ...flawed, flaw]);
  await gate('newlines-lost', '--update-known-failures');
  assert.match(fs.readFileSync(list, 'utf8'), /^hard-values.cometd => .*Note__c/);
  const same = await gate('newlines-lost', '--seed', '5');
  assert.equal(same.status, 0, same.text);
  const other = await gate('cents-lost');
  assert.equal(other.status, 1);
  assert.match(other.stdout, /has a new reason/);
});

test("a consumer's reasons are whole phrases", async (t) => {
  const list = path.join(scratch(t), 'known.txt');
  const stale = ['--filter', 'org-move.cometd', '--filter', 'replay-id-expired.cometd'];
  await conform(t, ['--features', 'cometd', ...stale, '--known-failures', list, '--update-known-failures', '--', ...flawed, 'subscribe-reply-ignored']);
  const text = fs.readFileSync(list, 'utf8');
  assert.match(text, /^org-move.cometd => until 1: \/event\/Order__e has too few subscribers(;|$)/m);
  assert.match(text, /^replay-id-expired.cometd => start 2: the consumer did not subscribe to \/event\/Order__e in time(;|$)/m);
});
