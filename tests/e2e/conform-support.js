import fs from 'node:fs';
import path from 'node:path';

import { orgsim, root, scratch } from './support.js';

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
