// The JSON Schema agrees with the files that the program accepts, and the reference page with the tables.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import Ajv from 'ajv';
import yaml from 'js-yaml';

import { orgsim, root } from './support.js';

const validator = async (format) => new Ajv({ unknownFormats: 'ignore' }).compile(JSON.parse((await orgsim(['schema', format])).stdout));
const load = (text) => yaml.load(text, { schema: yaml.CORE_SCHEMA });

for (const [format, folder] of [['scenario', 'scenarios'], ['org', 'fixtures/orgs'], ['flow', 'fixtures/flows']]) {
  test(`the ${format} schema accepts ${folder}`, async () => {
    const validate = await validator(format);
    const names = fs.readdirSync(path.join(root, folder), { recursive: true }).filter((name) => name.endsWith('.yaml'));
    assert.ok(names.length > 1);
    const refused = names.flatMap((name) => {
      const file = load(fs.readFileSync(path.join(root, folder, name), 'utf8'));
      return validate(file) ? [] : `${name}: ${validate.errors.map((error) => `${error.dataPath} ${error.message}`)}`;
    });
    assert.deepEqual(refused, []);
  });
}

test('the scenario schema refuses mistakes', async () => {
  const validate = await validator('scenario');
  assert.ok(validate(load('sender: {eventType: generic}\nsteps: [{wait: 5m}]')));
  assert.ok(validate(load('sender: {Event Type: Platform Events, Poll Wait Time (in ms): 500}\nsteps: [{wait: "${long}"}]')));
  const mistypedLabels = ['sender: {eventType: genric}', 'sender: {Event Type: Plattform Events}', 'sender: {Event Typ: generic}'];
  for (const text of ['steps: [{wiat: 5m}]', 'steps: [{create: {count: 1}}]', ...mistypedLabels, 'tags: 5', 'steps: [{wait: $5}]'])
    assert.ok(!validate(load(text)), text);
});

test('docs/reference/keys.md is what `orgsim schema --markdown` writes', async () => {
  const { stdout } = await orgsim(['schema', '--markdown']);
  assert.ok(fs.readFileSync(path.join(root, 'docs/reference/keys.md'), 'utf8') === stdout, 'run: build/orgsim schema --markdown > docs/reference/keys.md');
});
