import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import { root } from './support.js';

const mayInclude = {
  base: [],
  wire: ['base'],
  sim: ['base', 'wire'],
  sender: ['base', 'wire'],
  reports: ['base'],
  conformance: ['base', 'wire', 'sim', 'sender', 'reports'],
  cli: ['base', 'wire', 'sim', 'sender', 'reports', 'conformance'],
};

for (const [layer, below] of Object.entries(mayInclude)) {
  test(`${layer}/ includes only what lies below it`, () => {
    const files = fs.readdirSync(path.join(root, layer), { recursive: true }).filter((name) => /\.[ch]$/.test(name));
    assert.ok(files.length > 0);
    for (const file of files) {
      for (const [, header] of fs.readFileSync(path.join(root, layer, file), 'utf8').matchAll(/^#include "(.*)"/gm)) {
        assert.ok([layer, ...below].includes(header.split('/')[0]), `${layer}/${file} includes ${header}`);
      }
    }
  });
}
