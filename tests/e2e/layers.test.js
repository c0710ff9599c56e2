import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import { root } from './support.js';

const mayInclude = {
  base: [],
  tracer: [],
  wire: ['base'],
  sim: ['base', 'wire'],
  sender: ['base', 'wire'],
  reports: ['base', 'wire'],
  conformance: ['base', 'tracer', 'wire', 'sim', 'sender', 'reports'],
  cli: ['base', 'tracer', 'wire', 'sim', 'sender', 'reports', 'conformance'],
};

// Sub-folders, from the lowest up. Each may include only those before it.
const subfolderOrder = {
  sim: ['db', 'meta', 'formula', 'records', 'auth', 'soql', 'bus', 'load', 'streaming', 'faults', 'target', 'api'],
  'sim/api': ['cometd', 'pubsub', 'oauth', 'events', 'query', 'tooling', 'skyvva', 'rest', 'bulk', 'limits'],
  conformance: ['checker', 'import', 'find', 'remedy', 'expect', 'steps', 'control', 'consumer', 'explore'],
  sender: ['receiver', 'flow', 'iflow', 'source'],
};

const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');

function sourcesOf(folder) {
  const files = fs.readdirSync(path.join(root, folder), { recursive: true }).filter((name) => /\.[ch]$/.test(name));
  assert.ok(files.length > 0, `${folder}/ has no sources`);
  return files.map((file) => `${folder}/${file}`);
}

/** Each [file, header] under a folder, both as paths from the root. */
const includesOf = (folder) =>
  sourcesOf(folder).flatMap((file) => [...read(file).matchAll(/^#include "(.*)"/gm)].map(([, header]) => [file, header]));

for (const [layer, below] of Object.entries(mayInclude)) {
  test(`${layer}/ includes only what lies below it`, () => {
    for (const [file, header] of includesOf(layer)) {
      assert.ok([layer, ...below].includes(header.split('/')[0]), `${file} includes ${header}`);
    }
  });
}

for (const [parent, order] of Object.entries(subfolderOrder)) {
  test(`the sub-folders of ${parent}/ include one way`, () => {
    order.forEach((folder, rank) => {
      for (const [file, header] of includesOf(`${parent}/${folder}`)) {
        const sibling = header.match(new RegExp(`^${parent}/([^/]+)/`))?.[1];
        assert.ok(!sibling || order.slice(0, rank + 1).includes(sibling), `${file} includes ${header}`);
      }
    });
  });
}

test('every sub-folder with sources has its place in an order', () => {
  for (const layer of Object.keys(mayInclude)) {
    for (const folder of new Set(includesOf(layer).map(([file]) => path.dirname(file)))) {
      const order = subfolderOrder[path.dirname(folder)] ?? [];
      assert.ok(folder === layer || order.includes(path.basename(folder)), `${folder}/ is in no order`);
    }
  }
});

test('a search for the name of a struct or enum finds one definition', () => {
  const definedIn = new Map();
  for (const file of Object.keys(mayInclude).flatMap(sourcesOf)) {
    for (const [, name] of read(file).matchAll(/^(?:static |const )*(?:struct|enum) (\w+) \{/gm)) {
      assert.ok(!definedIn.has(name), `${definedIn.get(name)} and ${file} both define ${name}`);
      definedIn.set(name, file);
    }
  }
  assert.equal(definedIn.get('org'), 'sim/org.h');
});

test("the org's parts do not reach up to the org", () => {
  for (const [file, header] of subfolderOrder.sim.flatMap((folder) => includesOf(`sim/${folder}`))) {
    assert.doesNotMatch(header, /^sim\/org(_file|_routes|_store)?\.h$/, file);
  }
});
