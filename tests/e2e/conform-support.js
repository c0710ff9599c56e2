// @ts-nocheck: tests carry no types.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';

import { launch, orgsim, root, scratch } from './support.js';

export const flawed = [process.execPath, path.join(root, 'tests/consumers/flawed.js')];
export const example = (name) => [process.execPath, path.join(root, 'examples/consumers', name)];
export const only = (name) => ['--suite', path.join(root, 'scenarios/conformance', `${name}.yaml`)];

/** Runs `orgsim conform`, and adds its `results` and the IDs of the requirements that have a verdict. */
export async function conform(t, args, options) {
  const report = scratch(t);
  const run = await orgsim(['conform', '--report', report, ...args], options);
  const file = path.join(report, 'results.json');
  const results = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : { requirements: [] };
  const judged = (verdict) => results.requirements.filter((each) => each.verdict === verdict).map((each) => each.id);
  return { ...run, report, results, judged, text: run.stdout + run.stderr };
}

const sound = (name) => path.join(root, 'tests/consumers/sound', name);
export const python = (name, ...args) => ['/usr/bin/python3', '-B', sound(name), ...args];

async function compile(command, args, env) {
  const run = await launch(command, args, { env }).done;
  assert.equal(run.status, 0, run.stderr);
}

/** For each language, gives the command of a sound CometD consumer, which it may build in `folder`. */
export const languages = {
  Node: async () => flawed,
  Python: async () => python('consumer.py'),
  async Go(folder) {
    const cache = path.join(root, 'build/go-cache');
    await compile('go', ['build', '-o', path.join(folder, 'consumer'), sound('consumer.go')], { CGO_ENABLED: '0', GOCACHE: cache });
    return [path.join(folder, 'consumer')];
  },
  async Java(folder) {
    await compile('javac', ['-d', folder, sound('Consumer.java')]);
    return ['java', '-cp', folder, 'Consumer'];
  },
};
