// A scenario that extends another file, as a team with a folder of them would use it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import { FAILING, ORDERS, PASSING, START, order, run, scenario } from './run-support.js';
import { orgsim, program, scratch } from './support.js';

const child = (head, expect = '{target: 1}') => scenario(head, START, order(), `expect: ${expect}`);
const names = ({ results, stderr }) => (assert.ok(results, stderr), results.scenarios.map(({ name, status }) => `${name} ${status}`));

test('a base without steps is not run, whether the folder or the shell finds it', async (t) => {
  const files = {
    'base.yaml': `name: Shared\ndescription: Ours\ntags: [orders]\n${ORDERS}\n`,
    'unused.yaml': 'org: default\nvars: {a: 1}\n',
    'a.yaml': child('extends: base.yaml'),
    'b.json': '{"extends": "a.yaml"}',
    'c.yaml': 'extends: a.yaml\nsender: {replayIdApproach: earliest}\n',
    'd.yaml': 'extends: c.yaml\ntags: [own]\n',
    'org.yaml': 'extends: default\n',
    'flow.yaml': 'extends: forward\n',
    'tsconfig.json': '{"extends": "./missing.json"}',
  };
  const all = await run(t, files);
  assert.deepEqual(names(all), ['a passed', 'b passed', 'c passed', 'd passed']);
  assert.deepEqual(all.results.scenarios.map(({ tags, description }) => [...tags, description].join()), ['orders,', 'orders,', 'orders,', 'own,']);
  const cwd = all.folder;
  assert.match((await orgsim(['run', 'base.yaml', 'a.yaml'], { cwd })).stdout, /^1 passed, 0 failed$/m);
  assert.match((await orgsim(['run', 'base.yaml'], { cwd })).stderr, /^base.yaml:1:1: scenario needs the key "steps"/);
  assert.match((await orgsim(['check', 'base.yaml', 'a.yaml'], { cwd })).stdout, /^base.yaml: ok \(a base/);
  const checked = await orgsim(['check', '.', 'unused.yaml', 'c.yaml'], { cwd });
  assert.match(checked.stdout, /ok \(4 scenarios\)\nunused.yaml: ok \(a base.*\nc.yaml: ok \(1 scenario\)/);
});

const SHARED = {
  'shared/base.yaml': `org: org.yaml\nflow: flows/own.yaml\n${ORDERS}\n`,
  'shared/org.yaml': 'extends: default\nevents: {Order__e: {fields: {Extra__c: text}}}\n',
  'shared/flows/own.yaml': 'extends: forward\n',
};
const EXTRA = 'publish: {channel: /event/Order__e, fields: {Ref__c: a, Extra__c: b}}';

test('paths start at the file that has them, and changes go over an org or a flow that the base names', async (t) => {
  const head = 'extends: ../../shared/base.yaml';
  const outcome = await run(t, {
    ...SHARED,
    'suite/deep/a.yaml': scenario(head, START, EXTRA, 'expect: {target: 1}'),
    'suite/deep/b.yaml': scenario(`${head}\norg: {latency: 2s}`, START, EXTRA, 'wait: 1s', 'kill: {}', 'expect: {target: 0, fates: {pending: 1}}'),
    'suite/deep/c.yaml': scenario(`${head}\nflow: {description: changed}`, START, EXTRA, 'expect: {target: 1}'),
  });
  assert.deepEqual(names(outcome), ['a passed', 'b passed', 'c passed']);
  assert.equal((await orgsim(['run', 'a.yaml'], { cwd: path.join(outcome.folder, 'suite/deep') })).status, 0);
});

test('cases and variables merge, and a null reaches the layer that it is meant for', async (t) => {
  const base = `${ORDERS}\nflow: missing.yaml\nvars: {count: 9}\ncases: {one: {tags: [x]}, two: {}}`;
  const outcome = await run(t, {
    '.base.yaml': child(base, '{target: "${count}"}'),
    'a.yaml': 'extends: .base.yaml\nvars: {count: 1}\ncases: {one: {flow: null}, two: null, three: {flow: forward, vars: {count: 2}}}\n',
  });
  assert.deepEqual(names(outcome), ['a [one] passed', 'a [three] failed']);
  const { file, failure } = outcome.results.scenarios[1];
  assert.deepEqual([file, failure.file, failure.line], ['./a.yaml', '.base.yaml', 8]);
});

test('a mistake is told with the file and the line that have it', async (t) => {
  const chain = Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`.${i}.yaml`, `extends: .${i + 1}.yaml\n`]));
  for (const [files, message] of [
    [{ 'a.yaml': 'extend: b.yaml\n', 'b.yaml': PASSING }, /a.yaml:1:1: unknown key "extend"; did you mean "extends"/],
    [{ 'a.yaml': 'extends: b.yaml\nsendr: {}\n', 'b.yaml': PASSING }, /a.yaml:2:1: unknown key "sendr"/],
    [{ 'a.yaml': 'extends: gone.yaml\nflow: forward\n' }, /a.yaml:1:10: there is no scenario file "gone.yaml"/],
    [{ 'a.yaml': child('extends: default') }, /a.yaml:1:10: .*an org's goes under `org`/],
    [{ 'a.yaml': child('extends: [b.yaml]') }, /a.yaml:1:10: extends must be text/],
    [{ 'a.yaml': child('extends: b.yaml'), 'b.yaml': '' }, /a.yaml:1:10: the file "b.yaml" is empty/],
    [{ 'a.yaml': child('extends: b.yaml'), 'b.yaml': 'objects: {}\n' }, /b.yaml:1:1: unknown key "objects"/],
    [{ 'a.yaml': child('extends: x/b.yaml'), 'x/b.yaml': '\nextends: ../a.yaml\n' }, /b.yaml:2:10: .* in a circle: .\/a.yaml, then x\/b.yaml, then ..\/a.yaml$/m],
    [{ 'a.yaml': child('extends: .0.yaml'), ...chain }, /more than 16 deep/],
    [{ 'a.yaml': child('extends: b.yaml'), 'b.yaml': '\nsender: {chanelName: x}\n' }, /^b.yaml:2:10: .*chanelName.*\n {2}The scenario is .\/a.yaml/],
    [{ 'a.yaml': `${PASSING}cases: {x: {extends: b.yaml}}\n` }, /a.yaml:6:13: a case cannot extend/],
    [{ 'a.yaml': `name: Forgotten\n${ORDERS}\n`, 'b.yaml': FAILING }, /a.yaml:1:1: scenario needs the key "steps"/],
  ]) {
    const { status, stderr } = await run(t, files);
    assert.match(stderr, message);
    assert.equal(status, 2);
  }
});

test('explore shrinks to a file that stands alone, and a remedy is found through the base', async (t) => {
  const cwd = scratch(t, {
    ...SHARED,
    'a.yaml': scenario('extends: shared/base.yaml\nflow: {description: changed}', START, EXTRA, 'expect: {target: 1}'),
    'b.yaml': scenario('extends: shared/base.yaml', START, 'fault: {at: target, reply: {status: 503}}', EXTRA, 'wait: 5m', 'expect: {target: 1}'),
  });
  assert.match((await orgsim(['run', 'b.yaml'], { cwd })).stdout, /Remedy: Retry failed messages/);
  assert.equal((await orgsim(['explore', 'a.yaml', '--runs', '20', '--out', 'found'], { cwd })).status, 1);
  fs.rmSync(path.join(cwd, 'shared'), { recursive: true });
  const again = await orgsim(['run', 'found'], { cwd });
  assert.equal(again.status, 1, again.stderr);
});

test("a base's command runs in the base's folder, from a shrunk file too", async (t) => {
  const cwd = scratch(t, {
    'shared/base.yaml': `${ORDERS}\nflow: {steps: [{exec: [sh, pass.sh]}, {http: {}}]}\n`,
    'shared/pass.sh': 'exec cat\n',
    'a.yaml': child('extends: shared/base.yaml'),
  });
  assert.equal((await orgsim(['explore', 'a.yaml', '--allow-exec', '--runs', '8', '--out', 'found'], { cwd })).status, 1);
  const [file] = fs.readdirSync(path.join(cwd, 'found'));
  fs.writeFileSync(path.join(cwd, 'found/b.yaml'), child(`extends: ${file}\nsender: {replayIdApproach: earliest}`));
  assert.equal((await orgsim(['run', 'found/b.yaml', '--allow-exec'], { cwd })).status, 0);
});

test('conform takes a suite whose scenarios extend a base', async (t) => {
  const cwd = scratch(t, {
    'suite/base.yaml': `${ORDERS}\nfeatures: [pubsub]\ntags: [ours]\n`,
    'suite/a.yaml': scenario('extends: base.yaml', START, order(), 'expect: {fates: {delivered: 1}}'),
  });
  const { status, stdout, stderr } = await orgsim(['conform', '--suite', 'suite', '--filter', 'ours', '--', program, 'send'], { cwd });
  assert.match(stdout, /^1 passed, 0 failed$/m, stderr);
  assert.equal(status, 0);
});
