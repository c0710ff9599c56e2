// SKYVVA's package in the org: its records, V4/integrate and SearchService.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { orgsim, scratch, serve, until } from './support.js';

const NS = 'skyvvasolutions__';
const APEX = '/services/apexrest/skyvvasolutions';
const INBOUND = 'AccountContactAutoSwitch_IN';

const contact = (key, fields = '<LastName>Weber</LastName>') =>
  `<Contact><${NS}ERP_CONTACT_ID__c>${key}</${NS}ERP_CONTACT_ID__c>${fields}</Contact>`;
const account = (key, inside) => `<Account><${NS}ERP_DEBTOR_ID__c>${key}</${NS}ERP_DEBTOR_ID__c>${inside}</Account>`;

async function integrate(org, body, parameters = {}, type = 'application/xml') {
  const query = new URLSearchParams({ integration: 'SAP', interface: INBOUND, mode: 'Synchronous', ...parameters });
  const headers = { Authorization: `Bearer ${await org.token()}`, 'Content-Type': type };
  const reply = await fetch(`${org.loginUrl}${APEX}/V4/integrate?${query}`, { method: 'POST', headers, body });
  const text = await reply.text();
  return { status: reply.status, text, body: text.startsWith('<') ? undefined : JSON.parse(text) };
}

/** Each row as a flat list of its values. `~` in the query is the package's namespace. */
async function rows(org, soql) {
  const flat = (value) => (value?.attributes ? Object.values(value).slice(1).flatMap(flat) : [value]);
  const { body, text } = await org.rest('GET', `/query?q=${encodeURIComponent(soql.replaceAll('~', NS))}`);
  assert.ok(body.records, text);
  return body.records.map(flat);
}

test('an upload is upserted by external ID, children under their parents', async (t) => {
  const org = await serve(t);
  const first = account('A1', `${contact('C1')}<Name>Müller &amp; <![CDATA[<Söhne>]]></Name><phone>030</phone><Sic>1</Sic>`);
  const latin1 = Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>\r\n<e:Erp xmlns:e="urn:e">${first}</e:Erp>`, 'latin1');
  const { body } = await integrate(org, latin1, { transferId: 'T1' });
  assert.deepEqual([body.Status, body.TransferId], ['Completed', 'T1']);
  assert.deepEqual(body.GlobalStatus, { Total: 2, Completed: 2, Failed: 0, Pending: 0 });
  const contacts = 'SELECT LastName, Account.Name, Account.Phone, Account.Sic FROM Contact';
  assert.deepEqual(await rows(org, contacts), [['Weber', 'Müller & <Söhne>', '030', '1']]);

  const children = [{ [`${NS}ERP_CONTACT_ID__c`]: 'C1', LastName: 'Adler' }];
  const json = { Account: [{ [`${NS}ERP_DEBTOR_ID__c`]: 'a1', Phone: null, AnnualRevenue: 5, Colour: 'red', Contact: children }] };
  const again = await integrate(org, `\uFEFF${JSON.stringify(json)}`, {}, 'application/json');
  assert.deepEqual(again.body.Messages.map((message) => [message.RecordId, message.Comment]), [
    [body.Messages[0].RecordId, 'Modification of Account. Not mapped: Colour'],
    [body.Messages[1].RecordId, 'Modification of Contact'],
  ]);
  assert.deepEqual(await rows(org, contacts), [['Adler', 'Müller & <Söhne>', null, '1']]);

  const cleared = await integrate(org, account('A1', '<Sic/>'), { mode: 'Asynchronous', 'response-format': 'XML' });
  assert.match(cleared.text, /<Response><Status>Accepted<\/Status>.*<Pending>1<\/Pending><\/GlobalStatus><\/Response>$/);
  assert.deepEqual(await rows(org, 'SELECT Sic, AnnualRevenue FROM Account'), [[null, 5]]);
});

test('a bad record fails its own message and holds back only its children', async (t) => {
  const org = await serve(t);
  const { body } = await integrate(
    org,
    `<Accounts>${account('A1', contact('C1'))}
      ${account('A2', `<Name>Elbtal</Name>${contact('C2', `<LastName>${'x😀'.repeat(150)}</LastName>`)}${contact('C3')}`)}
      <Account><Name>No key</Name></Account></Accounts>`,
  );
  assert.deepEqual([body.Status, body.GlobalStatus], ['Failed', { Total: 6, Completed: 2, Failed: 3, Pending: 1 }]);
  const messages = await rows(org, 'SELECT ~External_Id2__c, ~isRoot__c, ~Status__c, ~Comment__c FROM ~IMessage__c');
  assert.deepEqual(messages.map((row) => [...row.slice(0, 3), row[3].split(':')[0]]), [
    ['A1', true, 'Failed', 'REQUIRED_FIELD_MISSING'],
    ['C1', false, 'Pending', 'Its parent was not written'],
    ['A2', true, 'Completed', 'Creation of Account'],
    ['C2', false, 'Failed', 'STRING_TOO_LONG'],
    ['C3', false, 'Completed', 'Creation of Contact'],
    [null, true, 'Failed', 'MISSING_ARGUMENT'],
  ]);
  const [[kept]] = await rows(org, "SELECT ~Data__c FROM ~IMessage__c WHERE ~Status__c = 'Pending'");
  assert.equal(JSON.parse(kept).LastName, 'Weber');
  assert.deepEqual(await rows(org, 'SELECT ~ERP_CONTACT_ID__c FROM Contact'), [['C3']]);
});

test('a mapping can be deeper, and inserts where it has no external ID', async (t) => {
  const org = await serve(t);
  const children = { Contact: { children: { Case: { lookup: 'ContactId' } } } };
  await org.steps({ define: { skyvva: { SAP: { interfaces: { [INBOUND]: { children } } } } } });
  const cases = '<LastName>Weber</LastName><Cases><Case><Subject>Late</Subject></Case></Cases>';
  const upload = account('A1', `<Name>Elbtal</Name>${contact('C1', cases)}`);
  await integrate(org, `<Accounts>${upload}${upload}</Accounts>`);
  assert.deepEqual(await rows(org, 'SELECT Subject, Contact.Account.Name, COUNT(Id) FROM Case GROUP BY Subject, Contact.Account.Name'), [
    ['Late', 'Elbtal', 2],
  ]);
  assert.equal((await rows(org, 'SELECT Id FROM Contact')).length, 1);
});

test('a refused call writes nothing', async (t) => {
  const org = await serve(t);
  const good = account('A1', '<Name>Elbtal</Name>');
  for (const [body, parameters, status, message] of [
    [`<Accounts>${good}\n<Account></Acount></Accounts>`, {}, 400, /line 2, column \d+: .*mismatch/],
    [`<Accounts>${good}\n\n<Account>`, { mode: 'Batch' }, 400, /line 3, column \d+: the document ends too early/],
    [`${good}${good}`, {}, 400, /line 1, column \d+: Extra content/],
    ['', {}, 400, /ends too early/],
    [`<!DOCTYPE a [<!ENTITY e "x">]>${good}`, {}, 400, /DOCTYPE is not allowed/],
    ['<a>'.repeat(100_000), {}, 400, /nested more than 64 deep/],
    ['<Accounts><Acount/></Accounts>', {}, 400, /holds no Account record/],
    ['[{"Name": "Elbtal"},\n {]', { 'request-format': 'JSON' }, 400, /line 2, column 3/],
    ['{"Erp": {"Accounts": [{"Name": "Elbtal"}, 5]}}', { 'request-format': 'JSON' }, 400, /line 1, column 43: a record expected/],
    [good, { mode: 'Fast' }, 400, /'mode' must be one of/],
    [good, { interface: 'AccountExport' }, 400, /is not Inbound/],
    [good, { interface: 'Other' }, 404, /Interface 'Other' does not exist/],
    [good, { integration: 'Other' }, 404, /Integration 'Other' does not exist/],
  ]) {
    const reply = await integrate(org, body, parameters);
    assert.equal(reply.status, status, reply.text);
    assert.match(reply.body[0].message, message);
  }
  for (const object of ['Account', '~IMessage__c', '~Basket__c']) {
    assert.deepEqual(await rows(org, `SELECT Id FROM ${object}`), []);
  }
});

test('a basket waits, even across a restart, until it is reprocessed once', async (t) => {
  const args = ['--data', scratch(t)];
  const before = await serve(t, args);
  const { body } = await integrate(before, account('A1', `<Name>Elbtal</Name>${contact('C1')}`), { mode: 'Bulk' });
  assert.equal(body.StatusMsg, 'Basket has been created successfully');
  const canceled = await integrate(before, account('A2', '<Name>Unwanted</Name>'), { mode: 'Batch' });
  await before.rest('PATCH', `/sobjects/${NS}Basket__c/${canceled.body.BasketId}`, { [`${NS}Status__c`]: 'Canceled' });
  before.child.kill('SIGKILL');
  await once(before.child, 'close');

  const org = await serve(t, args);
  const baskets = 'SELECT ~Interface__r.Name, ~Mode__c, ~Root_Records__c, ~Status__c FROM ~Basket__c LIMIT 1';
  assert.deepEqual(await rows(org, baskets), [[INBOUND, 'Bulk', 1, 'Init']]);
  assert.deepEqual(await rows(org, 'SELECT Id FROM Account'), []);
  await org.steps({ reprocess: { interface: INBOUND } }, { reprocess: { interface: INBOUND, integration: 'SAP' } });
  assert.deepEqual(await rows(org, baskets), [[INBOUND, 'Bulk', 1, 'Completed']]);
  assert.deepEqual(await rows(org, 'SELECT ~Basket__c FROM ~IMessage__c'), [[body.BasketId], [body.BasketId]]);
  assert.deepEqual(await rows(org, 'SELECT Account.Name FROM Contact'), [['Elbtal']]);
});

test('a reprocess that is killed half-way goes on from there', async (t) => {
  const ROOTS = 20_000;
  const folder = scratch(t);
  const before = await serve(t, ['--data', folder]);
  const roots = Array.from({ length: ROOTS }, (_, i) => account(`A${i}`, '<Name>Elbtal</Name>'));
  await integrate(before, `<Erp>${roots.join('')}</Erp>`, { mode: 'Batch' });
  // The kill comes once the step has been writing for a moment. On a very fast machine it may have ended.
  const written = () => fs.statSync(path.join(folder, 'org.db-wal')).mtimeMs;
  const idle = written();
  const step = before.steps({ reprocess: { interface: INBOUND } }).catch(() => {});
  await until(() => written() > idle + 20, 'the first commits', 2000).catch(() => {});
  before.child.kill('SIGKILL');
  await Promise.all([step, before.child.done]);

  const org = await serve(t, ['--data', folder]);
  await org.steps({ reprocess: { interface: INBOUND } });
  assert.deepEqual(await rows(org, 'SELECT COUNT(Id) FROM ~IMessage__c'), [[ROOTS]]);
});

test("the package's fields keep their kind of value, and a message that cannot be stored is reported", async (t) => {
  const org = await serve(t);
  const define = (object, fields) => org.steps({ define: { objects: { [NS + object]: { fields } } } });
  await assert.rejects(define('Basket__c', { [`${NS}Mode__c`]: 'number' }), /managed package, so it cannot change from picklist to number/);
  await assert.rejects(define('Interfaces__c', { [`${NS}Integration__c`]: 'text' }), /managed package/);
  await define('Basket__c', { [`${NS}Mode__c`]: 'text' });
  assert.equal((await integrate(org, account('A1', '<Name>Elbtal</Name>'), { mode: 'Batch' })).status, 200);

  await define('IMessage__c', { Extra__c: { type: 'text', required: true } });
  await org.steps({ reprocess: { interface: INBOUND } });
  assert.match((await org.journal('log')).at(-1).text, /message could not be stored: .*Extra__c/);
});

test('a character that XML cannot hold is replaced in a reply', async (t) => {
  const org = await serve(t);
  const upload = JSON.stringify([{ [`${NS}ERP_DEBTOR_ID__c`]: 'A\u0001<\uFFFF1', Name: 'Elbtal' }]);
  const { text } = await integrate(org, upload, { 'response-format': 'XML' }, 'application/json');
  assert.match(text, /<ExternalId>A\uFFFD&lt;\uFFFD1<\/ExternalId>/);
});

test('an edit of an interface stands until the org file changes that setting', async (t) => {
  const org = await serve(t);
  const [[id, integration]] = await rows(org, "SELECT Id, ~Integration__c FROM ~Interfaces__c WHERE ~Name__c = 'AccountExport'");
  const search = async () => (await org.rest('POST', `${APEX}/SearchService`, { INTEGRATIONID: integration, INTERFACENAME: 'AccountExport' })).body;
  const define = (AccountExport, rest) => org.steps({ define: { skyvva: { SAP: { interfaces: { AccountExport }, ...rest } } } });
  await org.steps({ create: { object: 'Account', fields: { Name: 'Elbtal', Phone: '030', Sic: '1' } } });
  assert.equal((await search()).records[0].Name, 'Elbtal');

  await org.rest('PATCH', `/sobjects/${NS}Interfaces__c/${id}`, { [`${NS}Query__c`]: 'SELECT Phone FROM Account' });
  await define({ group: 'Nightly' }, { groups: { Nightly: { recordsPerBatch: 7 } } });
  assert.equal((await search()).records[0].Phone, '030');
  const size = `SELECT ~Interface_Group__r.~Number_of_Records_Per_Batch__c FROM ~Interfaces__c WHERE Id = '${id}'`;
  assert.deepEqual(await rows(org, size), [[7]]);

  await define({ query: 'SELECT Sic FROM Account' });
  assert.equal((await search()).records[0].Sic, '1');
  await define({ status: 'development' });
  assert.match((await search())[0].message, /is not Deployed/);
  await define(null);
  assert.equal((await search())[0].errorCode, 'NOT_FOUND');
});

test('a mistake in an interface is refused with its place', async (t) => {
  for (const [settings, message] of [
    ['{direction: inbound}', /:4:7: an inbound interface needs `object`/],
    ['{direction: inbound, object: Acount}', /:4:\d+: .*"Acount"; did you mean "Account"/],
    ['{direction: inbound, object: Account, externalId: Phone}', /Account.Phone is not an external ID/],
    ['{direction: inbound, object: Lead, children: {Contact: {}}}', /Contact has no such lookup to Lead/],
    ['{object: Account, externalId: Id}', /need `direction: inbound`/],
    ['{group: Nightly}', /unknown group "Nightly"/],
  ]) {
    const folder = scratch(t, { 'org.yaml': `skyvva:\n  SAP:\n    interfaces:\n      In: ${settings}\n` });
    const { status, stderr } = await orgsim(['serve', '--port', '0', '--org', path.join(folder, 'org.yaml')]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});
