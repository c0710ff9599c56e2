// Which files `orgsim send` takes as its state.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { gunzipSync } from 'node:zlib';

import { environment, ORDERS, sending, target } from './send-support.js';
import { orgsim, root, scratch, serve, until } from './support.js';

const USER_VERSION_OFFSET = 60;
const APPLICATION_ID_OFFSET = 68;
const STORED_EVENT_ID = '7885a4d1-5101-4f69-9f16-7f17d2940d98';

const sample = (name) => fs.readFileSync(path.join(root, 'tests/data/format-1-state', name));
const refs = (bodies) => bodies.map((body) => JSON.parse(body).data.payload.Ref__c);

/** The send file, beside the state that version 0.1.0 left. Its README says what that holds. */
function format1(t) {
  const unpacked = ['sender.yaml.db', 'sender.yaml.db-wal'].map((name) => [name, gunzipSync(sample(`${name}.gz`))]);
  return path.join(scratch(t, { 'sender.yaml': sample('sender.yaml'), ...Object.fromEntries(unpacked) }), 'sender.yaml');
}

test('a state of format 1 opens whole', async (t) => {
  const [org, { url, accepted }] = await Promise.all([serve(t), target(t)]);
  const [file, env] = [format1(t), { ...environment(org), ORGSIM_TARGET_URL: url }];
  const listed = (await orgsim(['resend', file, '--json'], { env })).stdout.trim().split('\n').map((line) => JSON.parse(line));
  assert.deepEqual(listed.map(({ id, status }) => `${id} ${status}`), ['m1-2 failed', 'm1-4 dead-lettered', 'm1-5 cut-short', 'm1-3 queued']);

  assert.equal((await orgsim(['resend', file, '--all'], { env })).status, 0);
  assert.deepEqual(refs(accepted).filter((ref) => ref !== 'queued'), ['failed', 'dead', 'cut']);
  const bytes = fs.readFileSync(`${file}.db`);
  assert.equal(bytes.toString('latin1', APPLICATION_ID_OFFSET, APPLICATION_ID_OFFSET + 4), 'orgs');
  assert.ok(bytes.includes(STORED_EVENT_ID));

  await org.steps({ publish: { channel: ORDERS, count: 6, fields: { Ref__c: 'new-${n}' } } });
  await sending(t, [file], env);
  await until(() => refs(accepted).includes('new-6'));
  assert.deepEqual(refs(accepted).filter((ref) => ref.startsWith('new')), ['new-6']);
});

test("a state file that is somebody else's is refused and left as it was", async (t) => {
  const org = await serve(t);
  const env = environment(org);
  const ours = format1(t);
  await orgsim(['resend', ours, '--all', '--discard'], { env });
  const bytes = fs.readFileSync(`${ours}.db`);
  const foreign = (applicationId, version, table = 'flow_queued') => {
    const copy = Buffer.from(bytes.toString('latin1').replaceAll('flow_queued', table), 'latin1');
    copy.writeUInt32BE(applicationId, APPLICATION_ID_OFFSET);
    copy.writeUInt32BE(version, USER_VERSION_OFFSET);
    return copy;
  };
  for (const state of [foreign(0, 1, 'cake_recipe'), foreign(0, 0), foreign(7, 1), 'x', 'Some notes\n'.repeat(100)]) {
    const file = path.join(scratch(t, { 'sender.yaml': sample('sender.yaml'), 'sender.yaml.db': state }), 'sender.yaml');
    for (const command of ['send', 'resend']) {
      const { status, stderr } = await orgsim([command, file], { env });
      assert.match(stderr, /sender\.yaml\.db: this is not a sender's state/);
      assert.equal(status, 2);
      assert.deepEqual(fs.readFileSync(`${file}.db`), Buffer.from(state));
    }
  }
});
