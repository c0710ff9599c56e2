// Org files, changes to a running org, and the data folder.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { orgsim, scratch, serve } from './support.js';

const names = async (org, object) =>
  (await org.rest('GET', `/query?q=SELECT+Name+FROM+${object}+ORDER+BY+Name`)).body.records.map(({ Name }) => Name);

test('an org file extends another beside it, and null removes what it inherits', async (t) => {
  const folder = scratch(t, {
    'orgs/base.yaml': 'extends: default\npushTopics: {Leads: "SELECT Id, Company FROM Lead"}\n',
    'orgs/own.yaml': 'extends: base.yaml\npushTopics: {Account: null}\nstreamingChannels: [/u/own]\n',
  });
  const org = await serve(t, ['--org', path.join(folder, 'orgs/own.yaml')]);
  assert.deepEqual([await names(org, 'PushTopic'), await names(org, 'StreamingChannel')], [['Leads'], ['/u/own']]);
  await org.steps({ define: { pushTopics: { Leads: null, Cases: 'SELECT Id, Subject FROM Case' } } });
  assert.deepEqual(await names(org, 'PushTopic'), ['Cases']);
});

test('a mistake in an org file is named with its place', async (t) => {
  for (const [text, message] of [
    ['pushTopic: {}', /org.yaml:1:1: .*did you mean "pushTopics"/],
    ['extends: defualt', /org.yaml:1:10: .*did you mean "default"/],
    ['# nothing', /org.yaml" is empty/],
    ['extends: gone.yaml', /org.yaml:1:10: there is no org file/],
    ['extends: org.yaml', /org.yaml:1:10: .*in a circle/],
    ['timeouts: {poll: soon}', /org.yaml:1:18: /],
    ['pushTopics: {T: "SELECT Id, Nme FROM Account"}', /org.yaml:1:1\d: .*"Nme".*did you mean "Name"/],
    ['streamingChannels: [notes]', /org.yaml:1:21: .*must start with \/u\//],
    ['apps: {shop: {runAs: integratoin}}', /org.yaml:1:22: .*did you mean "integration"/],
    ['apps: {shop: {certificate: nonsense}}', /org.yaml:1:28: .*PEM/],
    ['users: {bo: {objects: {Account: {hiddenFields: [Fone]}}}}', /org.yaml:1:49: .*did you mean "Phone"/],
    ['users: {bo: {username: integration@orgsim.example}}', /the same username/],
    ['users: {bo: {timeZone: Mars/Olympus}}', /org.yaml:1:24: .*time zone/],
  ]) {
    const cwd = scratch(t, { 'org.yaml': text });
    const { status, stderr } = await orgsim(['serve', '--port', '0', '--org', 'org.yaml'], { cwd, timeout: 20_000 });
    assert.match(stderr, message);
    assert.equal(status, 2);
  }
});

test('what comes over the network reads no file', async (t) => {
  const org = await serve(t);
  const file = path.join(scratch(t, { 'org.yaml': '{}' }), 'org.yaml');
  await assert.rejects(org.steps({ define: { recordFiles: [file] } }), /a request cannot name a file/);
  const reply = await fetch(`${org.controlUrl}/org`, { method: 'PUT', body: JSON.stringify({ extends: file }) });
  assert.equal(reply.status, 400);
});

test('after a move to another instance, old tokens are dead and new ones name the new address', async (t) => {
  const org = await serve(t);
  const headers = { Authorization: `Bearer ${await org.token()}` };
  await org.steps({ move: { instanceUrl: 'https://eu2.localhost' } });
  assert.equal((await fetch(`${org.loginUrl}/services/data/v62.0/limits`, { headers })).status, 401);
  const { identity } = (await org.rest('GET', '/')).body;
  assert.equal(new URL(identity).origin, `http://eu2.localhost:${new URL(org.loginUrl).port}`);
});

test('a data folder keeps definitions, users and the calendar, for one process at a time', async (t) => {
  const data = path.join(scratch(t), 'data');
  const first = await serve(t, ['--data', data]);
  const define = { users: { bo: {} }, pushTopics: { Leads: 'SELECT Id, Company FROM Lead' } };
  await first.steps({ define }, { advance: '100d' });
  const rival = await orgsim(['serve', '--port', '0', '--data', data]);
  assert.match(rival.stderr, /in use by another process/);
  assert.equal(rival.status, 3);
  first.child.kill('SIGKILL');
  await first.child.done;

  const second = await serve(t, ['--data', data]);
  assert.deepEqual([await names(second, 'User'), await names(second, 'PushTopic')], [['bo', 'integration'], ['Account', 'Leads']]);
  await second.token();
  const [{ at }] = await second.journal('login');
  assert.equal(Math.round((new Date(at) - Date.now()) / 86_400_000), 100);
  await fetch(`${second.controlUrl}/reset`, { method: 'POST' });
  assert.deepEqual(await names(second, 'User'), ['integration']);
  second.child.kill();
  await second.child.done;

  const USER_VERSION_OFFSET = 60;
  const bytes = fs.readFileSync(path.join(data, 'org.db'));
  bytes.writeUInt32BE(99, USER_VERSION_OFFSET);
  fs.writeFileSync(path.join(data, 'org.db'), bytes);
  assert.match((await orgsim(['serve', '--port', '0', '--data', data])).stderr, /has format 99/);
});
