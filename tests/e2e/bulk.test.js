// Bulk API 2.0 and 1.0: through jsforce, and on the wire where a client hides the detail.
import assert from 'node:assert/strict';
import test from 'node:test';

import jsforce from 'jsforce';

import { scratch, serve } from './support.js';

const ORG = `
extends: default
timeouts: {bulkBatch: 1m}
objects: {Account: {fields: {Ext__c: {type: text, externalId: true}}}}
pushTopics: {Accounts: {query: "SELECT Id, Name FROM Account"}}
`;

/** An org whose jobs move only when `pass()` moves its calendar. */
async function rig(t) {
  const org = await serve(t, ['--org', 'org.yaml'], { cwd: scratch(t, { 'org.yaml': ORG }) });
  const token = await org.token();
  const call = async (method, url, body, headers = {}) => {
    const reply = await fetch(org.loginUrl + url, { method, body, headers: { Authorization: `Bearer ${token}`, 'X-SFDC-Session': token, ...headers } });
    return { status: reply.status, headers: reply.headers, text: await reply.text() };
  };
  const pass = (time = '10m') => org.steps({ advance: time }, { wait: '20ms' });
  const ingest = async (options, csv) => {
    const job = (await org.rest('POST', '/jobs/ingest', { object: 'Account', operation: 'insert', ...options })).body;
    assert.equal((await call('PUT', `/${job.contentUrl}`, csv)).status, 201);
    const url = `/services/data/v62.0/jobs/ingest/${job.id}`;
    await org.rest('PATCH', url, { state: 'UploadComplete' });
    return { url, info: async () => (await org.rest('GET', url)).body, file: async (name) => (await call('GET', `${url}/${name}`)).text };
  };
  const load = async (options, csv) => {
    const job = await ingest(options, csv);
    await pass();
    return job;
  };
  const rows = async (soql, path = 'query') => (await org.rest('GET', `/${path}?q=${encodeURIComponent(soql)}`)).body;
  return { org, call, pass, ingest, load, rows };
}

const names = (count) => `Name\n${Array.from({ length: count }, (_, i) => `A${i}\n`).join('')}`;

for (const api of ['bulk', 'bulk2']) {
  test(`jsforce loads and reads back through ${api}`, async (t) => {
    const org = await serve(t);
    const connection = new jsforce.Connection({ instanceUrl: org.loginUrl, accessToken: await org.token(), version: '62.0' });
    connection[api].pollInterval = 50;
    const input = [{ Name: 'Öl, "Süd"\nWerk', Phone: '2' }, { Name: '', Phone: '1' }];
    const failure = api === 'bulk'
      ? (await connection.bulk.load('Account', 'insert', input))[1].errors[0]
      : (await connection.bulk2.loadAndWaitForResults({ object: 'Account', operation: 'insert', input })).failedResults[0].sf__Error;
    assert.equal(failure, 'REQUIRED_FIELD_MISSING:Required fields are missing: [Name]:Name --');
    const stream = await connection[api].query('SELECT Name, Parent.Name FROM Account');
    const record = await new Promise((resolve, reject) => stream.on('record', resolve).on('error', reject));
    assert.deepEqual(record, { Name: input[0].Name, 'Parent.Name': '' });
  });
}

test('a job moves by the calendar, a batch at a time, and an abort leaves the rest unprocessed', async (t) => {
  const { org, pass, ingest, rows } = await rig(t);
  const job = await ingest({}, names(10_002));
  const stand = async () => [(await job.info()).state, (await job.info()).numberRecordsProcessed];
  assert.deepEqual(await stand(), ['UploadComplete', 0]);
  await pass('1m');
  assert.deepEqual(await stand(), ['InProgress', 0]);
  assert.equal((await org.rest('DELETE', job.url)).status, 400);
  await pass('1m');
  await org.rest('PATCH', job.url, { state: 'Aborted' });
  await pass();
  assert.deepEqual(await stand(), ['Aborted', 10_000]);
  assert.equal(await job.file('unprocessedrecords'), 'Name\nA10000\nA10001\n');
  assert.equal((await rows('SELECT COUNT() FROM Account')).totalSize, 10_000);
  assert.equal((await org.rest('PATCH', job.url, { state: 'UploadComplete' })).body[0].errorCode, 'INVALIDJOBSTATE');
  await pass('7d');
  assert.equal((await org.rest('GET', job.url)).status, 404);
});

test('a load raises change events in transactions of 200, and no PushTopic event', async (t) => {
  const { org, load } = await rig(t);
  await load({}, names(401));
  const events = await org.journal('published');
  assert.deepEqual([...new Set(events.map((event) => event.type))], ['change-data-capture']);
  assert.equal(events.length, 401);
  assert.equal(new Set(events.map((event) => event.transactionKey)).size, 3);
  assert.deepEqual((await org.journal('job')).map((entry) => entry.state), ['Open', 'UploadComplete', 'InProgress', 'JobComplete']);
});

test('cells: blank keeps, #N/A clears, a parent goes by its key, and a bad row fails alone', async (t) => {
  const { load, rows } = await rig(t);
  const upsert = { operation: 'upsert', externalIdFieldName: 'Ext__c', columnDelimiter: 'SEMICOLON', lineEnding: 'CRLF' };
  await load(upsert, 'Ext__c;Name;Phone;Fax\r\nA;Elbtal;1;2\r\nB;Nord;;\r\n');
  const job = await load(upsert, 'Ext__c;Phone;Fax;Parent.Ext__c;NumberOfEmployees\r\nA;;#N/A;B;\r\nB;;;;many\r\nC;;;;\r\nc;;;;\r\nD;1\r\n');
  const [record] = (await rows("SELECT Id, Phone, Fax, Parent.Name FROM Account WHERE Ext__c = 'A'")).records;
  assert.deepEqual([record.Phone, record.Fax, record.Parent.Name], ['1', null, 'Nord']);
  assert.equal(await job.file('successfulResults'), `"sf__Id";"sf__Created";Ext__c;Phone;Fax;Parent.Ext__c;NumberOfEmployees\r\n"${record.Id}";"false";"A";"";"";"B";""\r\n`);
  assert.deepEqual((await job.file('failedResults')).match(/^"";"\w+/gm).map((line) => line.slice(4)), ['INVALID_FIELD', 'DUPLICATE_VALUE', 'DUPLICATE_VALUE', 'INVALID_FIELD']);

  await load({ operation: 'hardDelete' }, `Id\n${record.Id}\n`);
  assert.deepEqual((await rows('SELECT Name FROM Account', 'queryAll')).records.map((row) => row.Name), ['Nord']);
});

test('a broken upload fails its job before anything is written', async (t) => {
  const { load, rows } = await rig(t);
  for (const [csv, message] of [
    ['Nmae\nA\n', /^InvalidBatch : Field name not found : Nmae$/],
    ['Name\r\nA\r\n', /^ClientInputError : LineEnding is invalid on user data. Current LineEnding setting is LF$/],
    ['Name\nA\n5" disk\n', /^InvalidBatch : Failed to parse CSV. batch:3:1:/],
    [Buffer.from('Name\nA\n\xd6l\n', 'latin1'), /not valid UTF-8/],
  ]) {
    const info = await (await load({}, csv)).info();
    assert.equal(info.state, 'Failed');
    assert.match(info.errorMessage, message);
  }
  assert.equal((await rows('SELECT COUNT() FROM Account')).totalSize, 0);
});

test('faults fail the records or the job, and limits refuse', async (t) => {
  const { org, load, call } = await rig(t);
  await org.steps({ fault: { at: 'bulk.batch', after: 1, error: 'UNABLE_TO_LOCK_ROW' } });
  const locked = await load({}, names(10_002));
  assert.deepEqual([(await locked.info()).state, (await locked.info()).numberRecordsFailed], ['JobComplete', 2]);
  await org.steps({ fault: { at: 'bulk.batch', when: { object: 'Account' }, error: 'UNKNOWN_EXCEPTION' } });
  assert.match((await (await load({}, names(1))).info()).errorMessage, /^InternalServerError : /);
  await org.steps({ fault: { at: 'bulk.batch', delay: '1h' } });
  assert.equal((await (await load({}, names(1))).info()).state, 'InProgress');

  await org.steps({ define: { limits: { dailyBulkBatches: 4 } } }, { fault: { at: 'bulk.job', error: 'INVALID_SESSION_ID' } });
  const refused = await call('POST', '/services/async/62.0/job', '<jobInfo/>');
  assert.equal(refused.status, 400);
  assert.match(refused.text, /<exceptionCode>InvalidSessionId</);
  assert.deepEqual((await org.rest('GET', '/limits')).body.DailyBulkApiBatches, { Max: 4, Remaining: 0 });
  const job = (await org.rest('POST', '/jobs/ingest', { object: 'Account', operation: 'insert' })).body;
  assert.match((await call('PUT', `/${job.contentUrl}`, names(1))).text, /ApiBatchItems Limit exceeded/);
});

test('a query job pages by locator, over rows that later writes do not change', async (t) => {
  const { org, call, pass } = await rig(t);
  await org.steps({ create: { object: 'Account', count: 5000, fields: { Name: 'A${n}', Description: `"\n${'x'.repeat(200)}` } } });
  const create = (query) => org.rest('POST', '/jobs/query', { operation: 'query', query });
  assert.match((await create('SELECT BillingAddress FROM Account')).text, /API_ERROR/);
  assert.match((await create('SELECT COUNT(Id) FROM Account')).text, /API_ERROR/);
  const url = `/services/data/v62.0/jobs/query/${(await create('SELECT Name, Description, CreatedDate FROM Account')).body.id}/results`;
  assert.equal((await call('GET', url)).status, 400);
  await pass();
  await org.steps({ create: { object: 'Account', fields: { Name: 'A0' } } });
  const seen = [];
  for (let locator = ''; locator !== 'null';) {
    const page = await call('GET', `${url}?maxRecords=1777&locator=${locator}`);
    assert.match(page.text, /^"Name","Description","CreatedDate"\n"A\d+","""\nx+","[\d-]+T[\d:]+\.000Z"\n/);
    const found = page.text.match(/^"A\d+/gm);
    assert.equal(Number(page.headers.get('Sforce-NumberOfRecords')), found.length);
    seen.push(...found);
    locator = page.headers.get('Sforce-Locator');
  }
  assert.deepEqual(seen, Array.from({ length: 5000 }, (_, i) => `"A${i + 1}`));
});

test('a large or tiny number has an exponent in a result file, and loads again', async (t) => {
  const { org, call, pass, load } = await rig(t);
  const cells = ['9999999.5', '1.0E7', '-1.15056052E8', '1.6147805824397E13', '0.001', '2.5E-4', '0.0'];
  await load({}, `Name,AnnualRevenue,NumberOfEmployees\n${cells.map((cell) => `A,${cell},20000000\n`).join('')}`);
  const job = await org.rest('POST', '/jobs/query', { operation: 'query', query: 'SELECT AnnualRevenue, NumberOfEmployees FROM Account' });
  await pass();
  const { text } = await call('GET', `/services/data/v62.0/jobs/query/${job.body.id}/results`);
  assert.deepEqual(text.trim().split('\n').slice(1), cells.map((cell) => `"${cell}","20000000"`));
});

test('Bulk API 1.0 speaks JSON and XML, and chunks a query', async (t) => {
  const { call, pass } = await rig(t);
  const run = async (options, body, headers) => {
    const made = await call('POST', '/services/async/62.0/job', JSON.stringify({ object: 'Account', ...options }), { 'Content-Type': 'application/json', ...headers });
    const url = `/services/async/62.0/job/${JSON.parse(made.text).id}/batch`;
    const [batch] = (await call('POST', url, body)).text.match(/751\w{15}/);
    await pass();
    return { url, result: `${url}/${batch}/result` };
  };
  const get = async (url) => (await call('GET', url)).text;
  const json = await run({ operation: 'insert', contentType: 'JSON', concurrencyMode: 0 }, '[{"Name": "A"}, {}]');
  assert.deepEqual(JSON.parse(await get(json.result)).map((result) => [result.success, result.errors[0]?.fields]), [[true, undefined], [false, ['Name']]]);
  const xml = await run({ operation: 'insert' }, '<sObjects><sObject><Name>B &amp; C</Name></sObject><sObject><Name>D</Name></sObject></sObjects>');
  assert.match(await get(xml.result), /<result><id>001\w+<\/id><success>true<\/success><created>true<\/created><\/result>/);

  const read = await run({ operation: 'query', contentType: 'JSON' }, 'SELECT Name, CreatedDate FROM Account', { 'Sforce-Enable-PKChunking': 'chunkSize=2' });
  const { batchInfo } = JSON.parse(await get(read.url));
  assert.deepEqual(batchInfo.map((batch) => [batch.state, batch.numberRecordsProcessed]), [['NotProcessed', 0], ['Completed', 2], ['Completed', 1]]);
  const files = `${read.url}/${batchInfo[1].id}/result`;
  const records = JSON.parse(await get(`${files}/${JSON.parse(await get(files))[0]}`));
  assert.deepEqual(records.map((record) => [record.Name, typeof record.CreatedDate]), [['A', 'number'], ['B & C', 'number']]);
  const nested = await run({ operation: 'query', contentType: 'JSON' }, 'SELECT (SELECT Id FROM Contacts) FROM Account');
  assert.match(await get(nested.url), /NOT_SIMULATED: orgsim does not simulate child sub-queries/);
  const inXml = await run({ operation: 'query' }, "SELECT Name, Phone FROM Account WHERE Name LIKE 'B%'");
  assert.match(await get(`${inXml.result}/${(await get(inXml.result)).match(/752\w+/)}`), /<Name>B &amp; C<\/Name><Phone xsi:nil="true"\/><\/records><\/queryResult>$/);
});
