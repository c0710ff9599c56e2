// What `init` writes beside the scenarios: the editor's schemas, and a workflow.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import Ajv from 'ajv';
import yaml from 'js-yaml';

import { launch, orgsim, program, root, scratch } from './support.js';

const read = (...parts) => fs.readFileSync(path.join(...parts), 'utf8');

test('each file names a schema beside it, which accepts it', async (t) => {
  for (const from of [[], ['--from', path.join(root, 'examples/iflow/customer-master')]]) {
    const cwd = scratch(t);
    const files = (await orgsim(['init', ...from], { cwd })).stdout.match(/(?<=Wrote ).*\.yaml/g);
    assert.ok(files.length >= 3);
    for (const file of files) {
      const [, schema] = read(cwd, file).match(/^# yaml-language-server: \$schema=(.*)\n/);
      const accepts = new Ajv({ unknownFormats: 'ignore' }).compile(JSON.parse(read(cwd, path.dirname(file), schema)));
      assert.ok(accepts(yaml.load(read(cwd, file))), file);
      assert.ok(!accepts({ ...yaml.load(read(cwd, file)), extend: 'a' }));
    }
  }
});

test('the workflow runs the scenarios from the top of the repository, and fails with them', async (t) => {
  const cwd = scratch(t, { '.git/HEAD': '' });
  const folder = 'tests/our: org';
  assert.match((await orgsim(['init', folder], { cwd })).stdout, /move it to .github\/workflows at the top/);
  const step = yaml.load(read(cwd, folder, '.github/workflows/orgsim.yml')).jobs.scenarios.steps[2];
  const env = { PATH: `${path.dirname(program)}:${process.env.PATH}`, RUNNER_TEMP: cwd, GITHUB_STEP_SUMMARY: path.join(cwd, 'summary') };
  const perform = () => launch('bash', ['-ec', step.run], { cwd: path.join(cwd, step['working-directory']), env }).done;
  assert.equal((await perform()).status, 0);
  const scenario = path.join(cwd, folder, 'scenarios/target-down.yaml');
  fs.writeFileSync(scenario, read(scenario).replace('delivered: 2', 'delivered: 3'));
  assert.equal((await perform()).status, 1);
  assert.match(read(cwd, 'summary'), /2 passed[^]*1 failed/);
});

test('a workflow or a schema that is there stays, and so does a link that leads nowhere', async (t) => {
  const own = { '.github/workflows/orgsim.yml': 'ours', '.orgsim/org.schema.json': 'ours' };
  const cwd = scratch(t, own);
  assert.match((await orgsim(['init'], { cwd })).stdout, /Kept .github\/workflows\/orgsim.yml/);
  for (const name of Object.keys(own)) assert.equal(read(cwd, name), 'ours');
  const linked = scratch(t);
  fs.symlinkSync('nowhere', path.join(linked, 'org.yaml'));
  assert.equal((await orgsim(['init'], { cwd: linked })).status, 2);
  assert.deepEqual(fs.readdirSync(linked), ['org.yaml']);
});
