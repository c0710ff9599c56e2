// The commands that lead from a ticket to a scenario: init and explain.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { orgsim, scratch, serve } from './support.js';

test('init scaffolds a project that passes, and replaces nothing', async (t) => {
  const cwd = scratch(t);
  assert.equal((await orgsim(['init', 'project'], { cwd })).status, 0);
  assert.match((await orgsim(['run', 'project'], { cwd })).stdout, /\b2 passed/);

  fs.rmSync(path.join(cwd, 'project/org.yaml'));
  const again = await orgsim(['init', 'project'], { cwd });
  assert.equal(again.status, 2);
  assert.equal(fs.existsSync(path.join(cwd, 'project/org.yaml')), false);
  assert.match((await orgsim(['init', '--from', 'long-baklog'], { cwd })).stderr, /did you mean "long-backlog"/);
  assert.match((await orgsim(['init', '--from', '1'], { cwd })).stderr, /scenario "1"; `orgsim find` names some/);
});

test('explain finds an event by each of its keys, and names the cause', async (t) => {
  const cwd = scratch(t, {
    'gap.yaml': `name: Gap
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent, subscriptionBehaviourOnReset: configured-value}
steps:
  - create: {object: Account, fields: {Name: Early}}
  - start: {}
  - stop: {}
  - emit: {object: Account, recordIds: [0015g00000AbCdEAAV], transactionKey: tx-9, replayId: 4000000000}
  - start: {}
  - expect: {fates: {skipped: 1}}
`,
  });
  assert.equal((await orgsim(['run', 'gap.yaml', '--report', '.'], { cwd })).status, 0);
  const explain = (key) => orgsim(['explain', 'journals/gap.jsonl', key], { cwd });
  for (const key of ['0015g00000AbCdEAAV', '0015g00000AbCdE', 'tx-9', '4000000000', 'base64:AAAAAO5rKAAAAA=='])
    assert.match((await explain(key)).stdout, /no subscription at that moment[^]*subscribed at Latest[^]*skipped[^]*had no saved position/);

  const early = fs.readFileSync(path.join(cwd, 'journals/gap.jsonl'), 'utf8').match(/"recordIds":\["(\w+)/)[1];
  assert.match((await explain(early)).stdout, /is not owed it: it is older/);
  assert.equal((await explain('0015g00000AbCdF')).status, 1);
  for (const file of ['gap.yaml', 'journals', 'journals/gap.fates.json'])
    assert.match((await orgsim(['explain', file, '4000000000'], { cwd })).stderr, /is not a journal/);
});

test("explain reads a served org's journal, and says when a write gave no event", async (t) => {
  const org = await serve(t);
  const [{ ids }] = await org.steps({ create: { object: 'Lead', fields: { LastName: 'Buyer', Company: 'Elbtal' } } });
  const cwd = scratch(t, { 'journal.json': await (await fetch(`${org.controlUrl}/journal`)).text() });
  assert.match((await orgsim(['explain', 'journal.json', ids[0]], { cwd })).stdout, /no event came of it[^]*changeDataCapture/);
});
