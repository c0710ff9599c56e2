// @ts-nocheck: tests carry no types.
// What the tests of a user's own org share.
import assert from 'node:assert/strict';
import path from 'node:path';

import { orgsim, scratch, serve } from './support.js';

/** Serves `files['org.yaml']`. Adds `rows(soql)`, `create(object, fields)` (the ID), `refusal(...)` and `warnings()`. */
export async function open(t, files, args = []) {
  const org = await serve(t, ['--org', path.join(scratch(t, files), 'org.yaml'), ...args]);
  org.rows = async (soql) => {
    const { body, text } = await org.rest('GET', `/query?q=${encodeURIComponent(soql)}`);
    assert.ok(body.records, text);
    const flatten = (value) => (value?.attributes ? Object.values(value).slice(1).flatMap(flatten) : [value]);
    return body.records.map(flatten);
  };
  org.create = async (object, fields) => {
    const { body, text } = await org.rest('POST', `/sobjects/${object}`, fields);
    assert.ok(body.id, text);
    return body.id;
  };
  org.refusal = async (method, url, fields) => (await org.rest(method, `/sobjects/${url}`, fields)).body?.[0];
  org.warnings = async () => (await org.journal('log')).map((entry) => entry.text).join('\n');
  return org;
}

/** What `serve` says when it refuses `files['org.yaml']`. */
export async function refusal(t, files, args = []) {
  const { status, stderr } = await orgsim(['serve', '--port', '0', '--org', 'org.yaml', ...args], {
    cwd: scratch(t, files),
    timeout: 20_000,
  });
  assert.equal(status, 2, stderr);
  return stderr;
}

export const xml = (root, body) => `<?xml version="1.0" encoding="UTF-8"?>\n<${root} xmlns="http://soap.sforce.com/2006/04/metadata">${body}</${root}>\n`;
