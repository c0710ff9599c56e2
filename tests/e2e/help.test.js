import assert from 'node:assert/strict';
import test from 'node:test';

import { orgsim, scratch } from './support.js';

test('every command has help with an example of itself', async () => {
  const commands = [...(await orgsim(['--help'])).stdout.matchAll(/^ {2}(\w+) /gm)].map((match) => match[1]);
  assert.ok(commands.includes('run') && commands.includes('report'));
  for (const command of commands) {
    const { status, stdout } = await orgsim([command, '--help']);
    assert.equal(status, 0);
    assert.match(stdout, new RegExp(`Example:\\n.*orgsim ${command}\\b`));
    assert.equal((await orgsim(['help', command])).stdout, stdout);
  }
});

test('a wrong call has exit status 2, and says what would be right', async () => {
  for (const [args, hint] of [
    [[], /Usage: orgsim COMMAND/],
    [['sevre'], /did you mean "serve"/],
    [['orders/lost.yaml'], /unknown command "orders\/lost.yaml"; see `orgsim --help`/],
    [['help', 'sevre'], /did you mean "serve"/],
    [['serve', 'org.yaml'], /^usage: orgsim serve \[OPTION...\]\n/],
    [['run', '--nope'], /--nope.*orgsim run --help/],
    [['explain'], /usage: orgsim explain/],
  ]) {
    const { status, stderr } = await orgsim(args);
    assert.equal(status, 2);
    assert.match(stderr, hint);
  }
});

test('a run without a path, among scenario files, says that it has left them out', async (t) => {
  const run = (files, ...args) => orgsim(['run', '--filter', 'phone-clear', ...args], { cwd: scratch(t, files) });
  const own = { 'phone-clear.yaml': 'steps: [{expect: {records: {Account: 0}}}]' };
  assert.match((await run(own)).stderr, /bundled scenarios.*`orgsim run \.`/);
  assert.equal((await run(own, '.')).stderr, '');
  assert.equal((await run({})).stderr, '');
});

test('a short option may have its value attached', async (t) => {
  const cwd = scratch(t, { 'a.yaml': 'steps: [{expect: {records: {Account: 0}}}]' });
  assert.match((await orgsim(['run', '-j1', 'a.yaml'], { cwd })).stdout, /1 passed, 0 failed/);
});
