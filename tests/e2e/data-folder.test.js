// What `serve --data` keeps, and which files it takes as its own.
import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { rootCertificates } from 'node:tls';
import { gunzipSync } from 'node:zlib';

import { orgsim, root, scratch, serve } from './support.js';

const NS = 'skyvvasolutions__';
const ORDER = { publish: { channel: '/event/Order__e', fields: { Ref__c: 'r' } } };
const USER_VERSION_OFFSET = 60;
const APPLICATION_ID_OFFSET = 68;

const stop = (org, signal = 'SIGKILL') => (org.child.kill(signal), org.child.done);
const column = async (org, field, object) =>
  (await org.steps({ query: { soql: `SELECT ${field} FROM ${object} ORDER BY Id` } }))[0].records.map((row) => row[field]);
const topic = async (org, name) =>
  (await (await fetch(`${org.controlUrl}/state`)).json()).channels.find((each) => each.topic === name);
const contents = (folder) => ['org.db', 'org.db-wal'].map((name) => path.join(folder, name)).filter(fs.existsSync).map((file) => fs.readFileSync(file));

/** A folder as version 0.1.0 left it when it was killed. tests/data/format-1-org/README.md says what it holds. */
function format1(t) {
  const unpack = (name) => [name, gunzipSync(fs.readFileSync(path.join(root, 'tests/data/format-1-org', `${name}.gz`)))];
  return scratch(t, Object.fromEntries(['org.db', 'org.db-wal'].map(unpack)));
}

test('a data folder of format 1 opens whole', async (t) => {
  const folder = format1(t);
  await stop(await serve(t, ['--data', folder]));
  const org = await serve(t, ['--data', folder]);
  assert.deepEqual(await column(org, 'Name', 'Account'), ['Elbtal']);
  assert.deepEqual(await column(org, 'AccountId', 'Contact'), ['001Sm0000000001IAA']);
  assert.deepEqual(await column(org, 'Total__c', 'Invoice__c'), [19.99]);
  assert.deepEqual(await column(org, 'Name', 'User'), ['integration', 'bo']);
  assert.deepEqual(await column(org, 'Name', 'PushTopic'), ['Account', 'Leads']);
  const names = ['/event/Order__e', '/data/AccountChangeEvent', '/topic/Account', '/u/notes'];
  assert.deepEqual(await Promise.all(names.map(async (name) => (await topic(org, name)).retained)), [2, 3, 3, 1]);
  assert.equal((await topic(org, names[1])).managed[0].committed, '1001');

  const [created] = await org.steps({ create: { object: 'Account', fields: { Name: 'New' } } }, { reprocess: { interface: 'AccountContactAutoSwitch_IN' } });
  assert.match(JSON.stringify(created), /001Sm0000000003IAA/);
  assert.deepEqual(await column(org, 'Name', 'Account'), ['Elbtal', 'New', 'Waiting']);
  assert.deepEqual(await column(org, `${NS}Status__c`, `${NS}Basket__c`), ['Completed']);
  assert.equal(Math.round((new Date((await org.journal()).at(-1).at) - Date.now()) / 86_400_000), 100);
});

test("an org.db that is somebody else's is refused and left as it was", async (t) => {
  const ours = scratch(t);
  await stop(await serve(t, ['--data', ours]), 'SIGTERM');
  const [bytes] = contents(ours);
  const foreign = (applicationId, version) => {
    const copy = Buffer.from(bytes.toString('latin1').replaceAll('_defines', '_recipes'), 'latin1');
    copy.writeUInt32BE(applicationId, APPLICATION_ID_OFFSET);
    copy.writeUInt32BE(version, USER_VERSION_OFFSET);
    return copy;
  };
  for (const file of [foreign(0, 0), foreign(0, 1), foreign(7, 1), 'x', 'Some notes\n'.repeat(100)]) {
    const folder = scratch(t, { 'org.db': file });
    const { status, stderr } = await orgsim(['serve', '--port', '0', '--data', folder]);
    assert.match(stderr, /org\.db: this is not an org's database/);
    assert.equal(status, 2);
    assert.deepEqual(contents(folder), [Buffer.from(file)]);
  }
});

test("a certificate or key that is somebody else's is refused and left as it was", async (t) => {
  const key = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  for (const [name, text] of [['server.pem', key], ['ca.pem', rootCertificates[0]]]) {
    const folder = scratch(t, { [name]: text });
    const { status, stderr } = await orgsim(['serve', '--port', '0', '--data', folder]);
    assert.ok(stderr.includes(`${name}: this is not a certificate that orgsim made`), stderr);
    assert.equal(status, 2);
    assert.deepEqual(fs.readdirSync(folder), [name]);
    assert.equal(fs.readFileSync(path.join(folder, name), 'utf8'), text);
  }
});

test('a start with another org file keeps the events that it does not define', async (t) => {
  const folder = scratch(t, { 'own.yaml': 'extends: default\nevents: {Own__e: {}}\n' });
  const own = ['--data', folder, '--org', path.join(folder, 'own.yaml')];
  const first = await serve(t, own);
  await first.steps({ publish: { channel: '/event/Own__e' } });
  await stop(first);
  const other = await serve(t, ['--data', folder]);
  await other.steps({ define: { events: { Another__e: {} } } }, ORDER);
  assert.equal((await other.rest('POST', '/sobjects/Own__e', {})).status, 404);
  assert.ok(await topic(other, '/event/Order__e'));
  await stop(other);
  assert.equal((await topic(await serve(t, own), '/event/Own__e')).retained, 1);
});

test('a longer retention does not bring expired events back', async (t) => {
  const folder = scratch(t, { 'long.yaml': 'extends: default\nretention: {platformEvents: 30d}\n' });
  const before = await serve(t, ['--data', folder]);
  await before.steps(ORDER, { advance: '48h' }, ORDER, { advance: '48h' });
  await stop(before);
  for (const start of [1, 2]) {
    const org = await serve(t, ['--data', folder, '--org', path.join(folder, 'long.yaml')]);
    assert.equal((await topic(org, '/event/Order__e')).retained, 1, `start ${start}`);
    await stop(org);
  }
});

test('an org loaded with PUT /org and the address of a move are kept, through a reset too', async (t) => {
  const folder = scratch(t);
  const first = await serve(t, ['--data', folder]);
  const loaded = { extends: 'default', objects: { Trip__c: { fields: { Km__c: 'number' } } }, records: { Trip__c: [{ Km__c: 1 }] } };
  assert.equal((await fetch(`${first.controlUrl}/org`, { method: 'PUT', body: JSON.stringify(loaded) })).status, 200);
  await first.steps({ create: { object: 'Trip__c', fields: { Km__c: 2 } } }, { move: { instanceUrl: 'http://eu2.localhost' } });
  await stop(first);

  const second = await serve(t, ['--data', folder]);
  assert.deepEqual(await column(second, 'Km__c', 'Trip__c'), [1, 2]);
  assert.match((await second.journal('log'))[0].text, /served in place of the org file/);
  const body = new URLSearchParams({ grant_type: 'client_credentials', client_id: second.clientId, client_secret: second.clientSecret });
  const login = await (await fetch(`${second.loginUrl}/services/oauth2/token`, { method: 'POST', body })).json();
  assert.equal(new URL(login.instance_url).hostname, 'eu2.localhost');
  await fetch(`${second.controlUrl}/reset`, { method: 'POST' });
  await stop(second);

  assert.deepEqual(await column(await serve(t, ['--data', folder]), 'Km__c', 'Trip__c'), [1]);
});

test('Bulk jobs outlast the process, and go on where they were', async (t) => {
  const folder = scratch(t, { 'org.yaml': '{extends: default, timeouts: {bulkBatch: 1h}}' });
  const begin = () => serve(t, ['--org', 'org.yaml', '--data', 'data'], { cwd: folder });
  let org = await begin();
  const send = async (method, url, body, type = 'text/csv') => {
    const token = await org.token();
    return (await fetch(org.loginUrl + url, { method, body, headers: { Authorization: `Bearer ${token}`, 'X-SFDC-Session': token, 'Content-Type': type } })).text();
  };
  const pass = (hours) => org.steps({ advance: `${hours}h` }, { wait: '20ms' });
  const open = async (kind, options) => `/services/data/v62.0/jobs/${kind}/${(await org.rest('POST', `/jobs/${kind}`, options)).body.id}`;
  const upload = async (csv) => {
    const job = await open('ingest', { object: 'Account', operation: 'insert' });
    await send('PUT', `${job}/batches`, csv);
    return job;
  };
  const close = (job) => org.rest('PATCH', job, { state: 'UploadComplete' });
  const stand = async (job) => (({ state, numberRecordsProcessed }) => [state, numberRecordsProcessed])((await org.rest('GET', job)).body);

  const [done, deleted] = [await upload('Name,Phone\nElbtal,1\n,2\n'), await upload('Name\nWeser\n')];
  await Promise.all([done, deleted].map(close));
  await pass(2);
  await org.rest('DELETE', deleted);
  const query = await open('query', { operation: 'query', query: 'SELECT Name FROM Account ORDER BY Name' });
  const [half, waiting] = [await upload(`Name\n${'Many\n'.repeat(10_001)}`), await upload('Name\nWaiting\n')];
  await close(half);
  await pass(2);
  const classic = `/services/async/62.0/job/${JSON.parse(await send('POST', '/services/async/62.0/job', '{"object": "Account", "operation": "insert", "contentType": "JSON"}', 'application/json')).id}`;
  const addBatch = async () => JSON.parse(await send('POST', `${classic}/batch`, '[{"Name": "Classic"}]', 'application/json')).id;
  const batches = [await addBatch()];
  const urls = ['/services/data/v62.0/jobs/ingest', done, `${done}/successfulResults`, `${done}/failedResults`, query, `${query}/results`, `${half}/unprocessedrecords`, `${classic}/batch`];
  const read = () => Promise.all(urls.map((url) => send('GET', url)));
  const before = await read();
  assert.equal(before[5], '"Name"\n"Elbtal"\n"Weser"\n');

  for (const signal of ['SIGKILL', 'SIGTERM']) {
    await stop(org, signal);
    org = await begin();
    assert.deepEqual(await read(), before);
  }
  assert.equal((await org.rest('GET', deleted)).status, 404);
  assert.deepEqual(await stand(half), ['InProgress', 10_000]);
  await close(waiting);
  batches.push(await addBatch(), await addBatch());
  await pass(5);
  assert.deepEqual([await stand(half), await stand(waiting)], [['JobComplete', 10_001], ['JobComplete', 1]]);
  for (const batch of batches) assert.equal(JSON.parse(await send('GET', `${classic}/batch/${batch}/result`))[0].success, true);
  assert.equal((await org.steps({ query: { soql: 'SELECT COUNT() FROM Account' } }))[0].totalSize, 2 + 10_001 + 1 + 3);

  await fetch(`${org.controlUrl}/reset`, { method: 'POST' });
  assert.deepEqual((await org.rest('GET', '/jobs/ingest')).body.records, []);
  assert.equal(fs.existsSync(path.join(folder, 'data/bulk.dat')), false);
});
