// The Debian package and `meson install`, used far from the checkout. Both are made from build/.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import { launch, root, scratch } from './support.js';

async function run(command, args, options) {
  const { status, stdout, stderr } = await launch(command, args, { timeout: 1_200_000, ...options }).done;
  assert.equal(status, 0, stdout + stderr);
  return stdout.trim();
}

test('the package runs its own scenarios from any folder, with a man page and completion', async (t) => {
  const folder = scratch(t);
  const deb = await run(path.join(root, 'scripts/package'), []);
  assert.match(await run('dpkg-deb', ['--field', deb, 'Depends']), /libgrpc.*tzdata/);
  await run('dpkg-deb', ['--extract', deb, folder]);
  const orgsim = path.join(folder, 'usr/bin/orgsim');

  // With all but one theme gone, a run of the checkout's scenarios would show.
  const scenarios = path.join(folder, 'usr/share/orgsim/scenarios');
  for (const theme of fs.readdirSync(scenarios)) {
    if (theme !== 'customer-master') fs.rmSync(path.join(scenarios, theme), { recursive: true });
  }
  await run(orgsim, ['run', '--report', 'report'], { cwd: folder });
  const results = JSON.parse(fs.readFileSync(path.join(folder, 'report/results.json')));
  assert.ok(results.summary.passed > 0 && results.requirements.length > 0);
  assert.ok(results.scenarios.every(({ file }) => file.includes('customer-master/')));

  assert.match(await run(orgsim, ['find', 'the cleared phone is still in SAP']), /phone-clear/);
  const manual = await run('zcat', [path.join(folder, 'usr/share/man/man1/orgsim.1.gz')]);
  assert.match(manual, /\.SS conform[^]*\\-\\-standard/);
  assert.doesNotMatch(manual, /[^\n -~]/, 'man drops what is not ASCII in the C locale');
  const complete = (...words) =>
    run('bash', [
      '-c',
      'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _orgsim "$1"; echo "${COMPREPLY[@]}"',
      path.join(folder, 'usr/share/bash-completion/completions/orgsim'),
      orgsim,
      ...words,
    ]);
  assert.equal(await complete('expl'), 'explore explain');
  assert.equal(await complete('run', '--sh'), '--shard');
});

test('scripts/run passes its arguments on, and keeps the working folder and the output clean', async (t) => {
  const folder = scratch(t, { 'org.yaml': 'extends: default\n' });
  assert.match(await run(path.join(root, 'scripts/run'), ['--version'], { cwd: folder }), /^orgsim [\d.]+$/);
  await run(path.join(root, 'scripts/run'), ['check', 'org.yaml'], { cwd: folder });
});

test('meson setup names each library that is too old', async (t) => {
  const old = scratch(t, { 'jansson.pc': 'Name: Jansson\nDescription: Old\nVersion: 2.13.1\n', 'grpc/grpc_security.h': '' });
  const env = { PKG_CONFIG_PATH: old, CFLAGS: `-I${old}` };
  const { status, stdout } = await launch('meson', ['setup', path.join(old, 'build'), root], { env, timeout: 300_000 }).done;
  assert.equal(status, 1);
  assert.match(stdout, /jansson 2.13.1 is too old; orgsim needs 2.14 or later\n +gRPC is too old; orgsim needs 1.45/);
});
