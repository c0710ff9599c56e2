// The commands that lead from a ticket to a scenario: find, init and explain.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { orgsim, scratch, serve } from './support.js';

test('find ranks by an error in any of its wordings, and what it names can be copied and run', async (t) => {
  const tickets = [
    ['INVALID_ARGUMENT: The Replay ID validation failed. Ensure that the Replay ID is valid. rpcId: 4f2a', /replay ?id/i],
    ['error-code=sfdc.platform.eventbus.grpc.subscription.fetch.replayid.corrupted', /replay ?id/i],
    ['2026-03-02 WARN [poller-7] connect failed: 403::Unknown client', /Unknown client/],
    ['[{"message":"Session expired or invalid","errorCode":"INVALID_SESSION_ID"}]', /Session expired/],
    ['unable_to_lock_row', /UNABLE_TO_LOCK_ROW/],
  ];
  for (const [text, symptom] of tickets) {
    const cwd = scratch(t);
    const found = await orgsim(['find', text, '--limit', '1']);
    assert.match(found.stdout.match(/Error: .*/)?.[0] ?? found.stderr, symptom);
    assert.match(found.stdout, /Cause: +\w[^]*Remedy: \w/);
    const copy = await orgsim([...found.stdout.match(/orgsim (init .*)/)[1].split(' '), 'ticket.yaml'], { cwd });
    assert.equal(copy.status, 0, copy.stderr);
    assert.equal((await orgsim(['run', 'ticket.yaml'], { cwd })).status, 0);
  }
  assert.equal((await orgsim(['find', 'paper jam, tray two'])).status, 1);
});

test('init scaffolds a project that passes, and replaces nothing', async (t) => {
  const cwd = scratch(t);
  assert.equal((await orgsim(['init', 'project'], { cwd })).status, 0);
  assert.match((await orgsim(['run', 'project'], { cwd })).stdout, /\b2 passed/);

  fs.rmSync(path.join(cwd, 'project/org.yaml'));
  const again = await orgsim(['init', 'project'], { cwd });
  assert.equal(again.status, 2);
  assert.equal(fs.existsSync(path.join(cwd, 'project/org.yaml')), false);
  assert.match((await orgsim(['init', '--from', 'long-baklog'], { cwd })).stderr, /did you mean "long-backlog"/);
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
  assert.match((await explain(early)).stdout, /No channel was owed it/);
  assert.equal((await explain('0015g00000AbCdF')).status, 1);
  assert.match((await orgsim(['explain', 'gap.yaml', '1'], { cwd })).stderr, /is not a journal/);
});

test("explain reads a served org's journal, and says when a write gave no event", async (t) => {
  const org = await serve(t);
  const [{ ids }] = await org.steps({ create: { object: 'Lead', fields: { LastName: 'Buyer', Company: 'Elbtal' } } });
  const cwd = scratch(t, { 'journal.json': await (await fetch(`${org.controlUrl}/journal`)).text() });
  assert.match((await orgsim(['explain', 'journal.json', ids[0]], { cwd })).stdout, /no event came of it[^]*changeDataCapture/);
});
