// Records, describe and the composite resources, as unmodified jsforce uses them.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import jsforce from 'jsforce';
import { scratch, serve } from './support.js';

const V = '/services/data/v62.0';
const ORG = `extends: default
objects:
  Account: {fields: {Ext__c: {type: text, externalId: true}, Secret__c: text}}
  Sample__c:
    fields: {Text__c: text, Number__c: number, Flag__c: checkbox, Day__c: date, At__c: dateTime, Time__c: time,
             Tags__c: multiPicklist, Place__c: geolocation}
`;

async function connect(t, args = []) {
  const org = await serve(t, ['--org', path.join(scratch(t, { 'org.yaml': ORG }), 'org.yaml'), ...args]);
  const conn = new jsforce.Connection({ instanceUrl: org.loginUrl, accessToken: await org.token(), version: '62.0' });
  const count = async (object) => (await conn.query(`SELECT COUNT() FROM ${object}`)).totalSize;
  const events = async () => (await org.journal('written')).flatMap((entry) => entry.changes).length;
  return { org, conn, count, events };
}

const account = (fields) => ({ attributes: { type: 'Account' }, ...fields });
const codes = (results) => results.map((result) => result.errors[0]?.statusCode);

test('a record is created, read, updated and deleted', async (t) => {
  const { org, conn } = await connect(t);
  const accounts = conn.sobject('Account');
  const { id, success } = await accounts.create({ Name: ' Elbtal ', BillingCity: 'Dresden', NumberOfEmployees: 12 });
  assert.ok(success);
  assert.match(id, /^001\w{15}$/);
  await accounts.update({ Id: id, Phone: '+49-30-555-0100', NumberOfEmployees: null });

  const found = await accounts.retrieve(id.slice(0, 15));
  assert.deepEqual(found.attributes, { type: 'Account', url: `${V}/sobjects/Account/${id}` });
  assert.deepEqual([found.Name, found.Phone, found.NumberOfEmployees], ['Elbtal', '+49-30-555-0100', null]);
  assert.deepEqual([found.BillingAddress.city, found.ShippingAddress], ['Dresden', null]);
  assert.match(found.CreatedDate, /^\d{4}-\d\d-\d\dT[\d:]{8}\.000\+0000$/);
  const some = await org.rest('GET', `/sobjects/account/${id}/?fields=phone,name`);
  assert.deepEqual(Object.keys(some.body), ['attributes', 'Phone', 'Name', 'Id']);

  const contact = await org.rest('POST', '/sobjects/Contact', { LastName: 'Berg', AccountId: id });
  assert.equal(contact.headers.get('location'), `${V}/sobjects/Contact/${contact.body.id}`);
  assert.equal((await org.rest('GET', `/sobjects/Contact/${contact.body.id}/Account`)).body.Id, id);
  assert.equal((await org.rest('GET', `/sobjects/Account/${id}/Contacts`)).body.records[0].Name, 'Berg');

  await accounts.destroy(id);
  await assert.rejects(conn.sobject('Contact').retrieve(contact.body.id), { errorCode: 'NOT_FOUND' });
  await assert.rejects(accounts.destroy(id), { errorCode: 'ENTITY_IS_DELETED' });
  assert.equal((await conn.query('SELECT IsDeleted FROM Contact', { scanAll: true })).records[0].IsDeleted, true);
});

test('values come back in the forms of the API', async (t) => {
  const { org } = await connect(t);
  const { body } = await org.rest('POST', '/sobjects/Sample__c', {
    Text__c: '"; DROP TABLE \\ 💥',
    Number__c: 300,
    Flag__c: 'true',
    Day__c: '2026-01-05',
    At__c: '2026-01-05T11:00:00.250+01:00',
    Time__c: '09:30:00.000Z',
    Tags__c: 'a;b',
    Place__Latitude__s: 19.99,
    Place__Longitude__s: '-0.5',
  });
  const { text } = await org.rest('GET', `/sobjects/Sample__c/${body.id}`);
  assert.ok(text.includes(`"Name":"${body.id.slice(0, 15)}"`), text);
  assert.equal(
    text.slice(text.indexOf('"Text__c"')),
    '"Text__c":"\\"; DROP TABLE \\\\ 💥","Number__c":300.0,"Flag__c":true,"Day__c":"2026-01-05",' +
      '"At__c":"2026-01-05T10:00:00.000+0000","Time__c":"09:30:00.000Z","Tags__c":"a;b","Place__Latitude__s":19.99,' +
      '"Place__Longitude__s":-0.5,"Place__c":{"latitude":19.99,"longitude":-0.5}}',
  );
});

test("a bad request gets Salesforce's error, and the org carries on", async (t) => {
  const { org, count } = await connect(t);
  const missing = await org.rest('POST', '/sobjects/Lead', {});
  assert.deepEqual(missing.body, [
    {
      message: 'Required fields are missing: [LastName, Company]',
      errorCode: 'REQUIRED_FIELD_MISSING',
      fields: ['LastName', 'Company'],
    },
  ]);
  const long = await org.rest('POST', '/sobjects/Account', { Name: 'A', YearStarted: '12345' });
  assert.equal(long.body[0].message, 'Year Started: data value too large: 12345 (max length=4)');

  for (const [method, url, body, status, code] of [
    ['POST', '/sobjects/Account', '{"Name":', 400, 'JSON_PARSER_ERROR'],
    ['POST', '/sobjects/Account', '[]', 400, 'JSON_PARSER_ERROR'],
    ['POST', '/sobjects/Account', { Name: { a: 1 } }, 400, 'JSON_PARSER_ERROR'],
    ['POST', '/sobjects/Account', { Name: 'A', NumberOfEmployees: 'many' }, 400, 'JSON_PARSER_ERROR'],
    ['POST', '/sobjects/Sample__c', { Day__c: '2026-02-30' }, 400, 'JSON_PARSER_ERROR'],
    ['POST', '/sobjects/Account', { Name: 'A', Nmae: 'B' }, 400, 'INVALID_FIELD'],
    ['POST', '/sobjects/Account', { Name: 'A', Id: '001000000000001' }, 400, 'INVALID_FIELD'],
    ['POST', '/sobjects/Account', { Name: 'A', BillingAddress: {} }, 400, 'INVALID_FIELD_FOR_INSERT_UPDATE'],
    ['POST', '/sobjects/Contact', { LastName: 'A', Name: 'A' }, 400, 'INVALID_FIELD_FOR_INSERT_UPDATE'],
    ['POST', '/sobjects/Contact', { LastName: 'A', AccountId: 'x' }, 400, 'MALFORMED_ID'],
    ['POST', '/sobjects/Contact', { LastName: 'A', Account: { Ext__c: 'none' } }, 400, 'INVALID_FIELD'],
    ['POST', '/sobjects/Acount', { Name: 'A' }, 404, 'NOT_FOUND'],
    ['GET', '/sobjects/Account/nonsense', undefined, 404, 'NOT_FOUND'],
    ['GET', '/sobjects/Account/Ext__c/%FF', undefined, 404, 'NOT_FOUND'],
    ['PATCH', '/sobjects/Account/001000000000001', {}, 404, 'INVALID_CROSS_REFERENCE_KEY'],
    ['PATCH', '/sobjects/Account/Phone/1', {}, 404, 'NOT_FOUND'],
    ['PUT', '/sobjects/Account', {}, 405, 'METHOD_NOT_ALLOWED'],
    ['POST', '/composite', { compositeRequest: [7] }, 400, 'JSON_PARSER_ERROR'],
    ['POST', '/composite/tree/Account', { records: [null] }, 400, 'INVALID_TYPE'],
    ['POST', '/composite/sobjects', { records: Array(201).fill(account({ Name: 'A' })) }, 400, 'EXCEEDED_ID_LIMIT'],
  ]) {
    const reply = await org.rest(method, url, body);
    assert.deepEqual([reply.status, reply.body[0].errorCode], [status, code], `${method} ${url}: ${reply.text}`);
  }
  assert.equal(await count('Account'), 0);
});

test('a body that cannot be read is refused with the place, and is not quoted', async (t) => {
  const { org } = await connect(t);
  const refusal = async (body) => (await org.rest('POST', '/sobjects/Account', body)).body[0];
  assert.deepEqual(await refusal('{"Name":"A",\n  "NumberOfEmployees":"many"}'), {
    message:
      'Cannot deserialize instance of int from VALUE_STRING value many or request may be missing a required field at [line:2, column:3]',
    errorCode: 'JSON_PARSER_ERROR',
  });
  assert.equal((await refusal('{"Name":hidden}')).message, 'invalid token at [line:1, column:14]');
  assert.equal((await fetch(`${org.loginUrl}/services/data`, { headers: { Padding: 'x'.repeat(17000) } })).status, 431);
  assert.deepEqual((await org.rest('GET', '/limits')).body.DailyBulkApiRequests, { Max: 5000, Remaining: 5000 });
});

test('an Account cannot be its own ancestor', async (t) => {
  const { org } = await connect(t);
  const [{ ids }] = await org.steps({ create: { object: 'Account', count: 3, fields: { Name: 'A' } } });
  const link = async (child, parent) =>
    (await org.rest('PATCH', `/sobjects/Account/${ids[child]}`, { ParentId: ids[parent] })).body?.[0].errorCode;
  assert.deepEqual([await link(1, 0), await link(2, 1)], [undefined, undefined]);
  assert.deepEqual([await link(0, 2), await link(0, 0)], ['CIRCULAR_DEPENDENCY', 'CIRCULAR_DEPENDENCY']);
});

test('a field becomes unique only once no records share a value', async (t) => {
  const { org } = await connect(t);
  const define = (Code__c) => ({ define: { objects: { Account: { fields: { Code__c } } } } });
  const create = (Code__c) => org.rest('POST', '/sobjects/Account', { Name: 'A', Code__c });
  await org.steps(define('text'));
  await create('ä');
  const { id } = (await create('Ä')).body;
  const unique = define({ type: 'text', unique: true });
  await assert.rejects(org.steps(unique), new RegExp(`Account.Code__c cannot become unique while \\w+ and ${id}`));
  await org.steps({ delete: { record: id } }, unique);
  assert.equal((await create('Ä')).body[0].errorCode, 'DUPLICATE_VALUE');
});

test('an upsert creates, updates, or lists the choices', async (t) => {
  const { org, conn } = await connect(t);
  const first = await conn.sobject('Account').upsert({ Ext__c: 'Ä-1', Name: 'One' }, 'Ext__c');
  const second = await conn.sobject('Account').upsert({ Ext__c: 'ä-1', Name: 'Two' }, 'Ext__c');
  assert.deepEqual([first.created, second.created, second.id], [true, false, first.id]);
  assert.equal((await org.rest('PATCH', '/services/data/v45.0/sobjects/Account/Ext__c/ä-1', {})).status, 204);
  assert.equal((await org.rest('PATCH', '/sobjects/Account/Ext__c/B?updateOnly=true', { Name: 'B' })).status, 404);

  const child = await conn.sobject('Contact').create({ LastName: 'Berg', Account: { Ext__c: 'Ä-1' } });
  assert.equal((await conn.sobject('Contact').retrieve(child.id)).AccountId, first.id);
  const twin = await conn.sobject('Account').create({ Ext__c: 'Ä-1', Name: 'Twin' });
  const several = await org.rest('PATCH', '/sobjects/Account/Ext__c/Ä-1', { Name: 'Three' });
  assert.equal(several.status, 300);
  assert.deepEqual(several.body, [`${V}/sobjects/Account/${first.id}`, `${V}/sobjects/Account/${twin.id}`]);
});

test('collections keep the good records, or none', async (t) => {
  const { conn, count, events } = await connect(t);
  const accounts = conn.sobject('Account');
  const refused = await accounts.create([{ Name: 'A' }, { Phone: '1' }], { allOrNone: true });
  assert.deepEqual(codes(refused), ['ALL_OR_NONE_OPERATION_ROLLED_BACK', 'REQUIRED_FIELD_MISSING']);
  assert.deepEqual([refused[0].id, await count('Account'), await events()], [undefined, 0, 0]);

  const [a, , b] = await accounts.create([{ Name: 'A', Ext__c: 'a' }, { Phone: '1' }, { Name: 'B' }]);
  assert.deepEqual([await count('Account'), await events()], [2, 2]);
  const updated = await accounts.update([
    { Id: a.id, Phone: '2' },
    { Id: b.id, Name: null },
  ]);
  assert.deepEqual(codes(updated), [undefined, 'REQUIRED_FIELD_MISSING']);
  const records = [account({ Ext__c: 'a', Site: 'S' }), account({ Ext__c: 'c', Name: 'C' })];
  const upserted = await conn.requestPatch('/composite/sobjects/Account/Ext__c', { records });
  assert.deepEqual([upserted[0].id, upserted[0].created, upserted[1].created], [a.id, false, true]);
  assert.deepEqual(codes(await accounts.destroy([b.id, 'nonsense'])), [undefined, 'MALFORMED_ID']);
  const [kept, gone] = await accounts.retrieve([a.id, b.id]);
  assert.deepEqual([kept.Phone, kept.Site, gone], ['2', 'S', null]);

  const [published] = await conn.sobject('Order__e').create([{ Ref__c: 'R' }]);
  assert.deepEqual([published.success, published.errors[0].statusCode], [true, 'OPERATION_ENQUEUED']);
});

test('a composite request passes results on, and rolls back as a whole', async (t) => {
  const { conn, count, events } = await connect(t);
  const parts = (LastName) => [
    { method: 'POST', url: `${V}/sobjects/Account`, referenceId: 'a', body: { Name: 'Quote " & co' } },
    { method: 'GET', url: `${V}/query?q=SELECT+Name+FROM+Account+WHERE+Id='@{a.id}'`, referenceId: 'q' },
    {
      method: 'POST',
      url: `${V}/sobjects/Contact`,
      referenceId: 'c',
      body: { LastName, AccountId: '@{a.id}', Title: 'At @{q.records[0].Name}' },
    },
    { method: 'GET', url: `${V}/sobjects/Contact/@{c.id}`, referenceId: 'read' },
  ];
  const send = async (allOrNone, compositeRequest) =>
    (await conn.requestPost('/composite', { allOrNone, compositeRequest })).compositeResponse;
  const verdicts = (replies) => replies.map((reply) => reply.body[0]?.errorCode ?? reply.httpStatusCode);

  const halted = 'PROCESSING_HALTED';
  assert.deepEqual(verdicts(await send(true, parts(null))), [halted, halted, 'REQUIRED_FIELD_MISSING', halted]);
  const body = { records: [account({ Name: 'A' }), account({})] };
  const nested = await send(true, [{ method: 'POST', url: `${V}/composite/sobjects`, referenceId: 'many', body }]);
  assert.deepEqual(codes(nested[0].body), ['ALL_OR_NONE_OPERATION_ROLLED_BACK', 'REQUIRED_FIELD_MISSING']);
  assert.deepEqual([await count('Account'), await events()], [0, 0]);

  assert.deepEqual(verdicts(await send(false, parts(null))), [201, 200, 'REQUIRED_FIELD_MISSING', halted]);
  const [created, , , read] = await send(true, parts('Berg'));
  assert.equal(created.httpHeaders.Location, `${V}/sobjects/Account/${created.body.id}`);
  assert.deepEqual([read.body.AccountId, read.body.Title], [created.body.id, 'At Quote " & co']);
  assert.deepEqual([await count('Account'), await events()], [2, 3]);
});

test('a batch halts but keeps what it did', async (t) => {
  const { conn, count } = await connect(t);
  const batchRequests = [{ Name: 'A' }, {}, { Name: 'B' }].map((richInput) => ({
    method: 'POST',
    url: 'v62.0/sobjects/Account',
    richInput,
  }));
  const before = (await conn.limits()).DailyApiRequests.Remaining;
  const { hasErrors, results } = await conn.requestPost('/composite/batch', { haltOnError: true, batchRequests });
  assert.deepEqual([hasErrors, ...results.map((result) => result.statusCode)], [true, 201, 400, 412]);
  assert.equal((await conn.limits()).DailyApiRequests.Remaining, before - 3);
  assert.equal(await count('Account'), 1);
});

test('a tree is created whole or not at all', async (t) => {
  const { org, conn, count } = await connect(t);
  const tree = (LastName) => ({
    records: ['a', 'b'].map((Name) => ({
      attributes: { type: 'Account', referenceId: Name },
      Name,
      Contacts: { records: [{ attributes: { type: 'Contact', referenceId: `${Name}1` }, LastName }] },
    })),
  });
  const refused = await org.rest('POST', '/composite/tree/Account', tree(null));
  assert.deepEqual([refused.status, refused.body.results[0].referenceId], [400, 'a1']);
  assert.equal(await count('Account'), 0);

  const { results } = await conn.requestPost('/composite/tree/Account', tree('Berg'));
  assert.equal(results.map((result) => result.referenceId).join(), 'a,b,a1,b1');
  assert.equal((await conn.sobject('Contact').retrieve(results[3].id)).AccountId, results[1].id);
});

test('describe is enough to select everything', async (t) => {
  const { org, conn } = await connect(t);
  const { sobjects } = await conn.describeGlobal();
  for (const { name } of sobjects.filter((object) => object.queryable)) await conn.sobject(name).find().limit(1);
  assert.equal(sobjects.find((object) => object.name === 'Order__e').queryable, false);

  const contact = await conn.describe('Contact');
  const field = (name) => contact.fields.find((each) => each.name === name);
  assert.deepEqual([field('AccountId').referenceTo, field('AccountId').relationshipName], [['Account'], 'Account']);
  assert.deepEqual([field('LastName').nillable, field('Name').createable], [false, false]);
  assert.equal(field('MailingCity').compoundFieldName, 'MailingAddress');

  await conn.sobject('Account').create({ Name: 'A', Ext__c: 'a' });
  await conn.sobject('Contact').create({ LastName: 'Berg', Account: { Ext__c: 'a' } });
  const [found] = await conn.sobject('Account').find().include('Contacts').end();
  assert.equal(found.Contacts.records[0].LastName, 'Berg');
  const counts = await org.rest('GET', '/limits/recordCount?sObjects=Account,Lead');
  assert.deepEqual(counts.body, { sObjects: [{ count: 1, name: 'Account' }] });
  const versions = await (await fetch(`${org.loginUrl}/services/data/`)).json();
  assert.equal(versions.find((each) => each.version === '65.0').label, "Winter '26");
  assert.equal((await conn.identity()).organization_id, org.orgId);
});

test('updated and deleted go by whole minutes, and wait for a late commit', async (t) => {
  const { org, conn } = await connect(t);
  const accounts = conn.sobject('Account');
  const [kept, gone] = await accounts.create([{ Name: 'Kept' }, { Name: 'Gone' }]);
  await accounts.destroy(gone.id);
  const stamp = Date.parse((await accounts.retrieve(kept.id)).SystemModstamp);
  const minutes = (n) => new Date(stamp + n * 60_000);
  const create = { object: 'Account', fields: { Name: 'Late' } };
  await org.steps({ advance: '5m' }, { transaction: { steps: [{ create }], commitAfter: '30m' } }, { advance: '15m' });

  assert.deepEqual((await accounts.updated(minutes(-5), minutes(0))).ids, []);
  const updated = await accounts.updated(minutes(-5), minutes(20));
  assert.deepEqual(updated.ids, [kept.id]);
  assert.ok(new Date(updated.latestDateCovered) < minutes(10), updated.latestDateCovered);
  const { deletedRecords } = await accounts.deleted(minutes(-5), minutes(20));
  assert.deepEqual([deletedRecords.length, deletedRecords[0].id], [1, gone.id]);
  await org.steps({ advance: '20d' });
  const late = await org.rest('GET', `/sobjects/Account/deleted?start=${minutes(-5).toISOString()}&end=${minutes(20).toISOString()}`);
  assert.deepEqual(late.body.deletedRecords, []);
  assert.ok(new Date(late.body.earliestDateAvailable) > minutes(20), late.text);
  const early = await org.rest('GET', `/sobjects/Account/deleted?start=${minutes(-11 * 24 * 60).toISOString()}&end=${minutes(0).toISOString()}`);
  assert.match(early.text, /more than 30 days ago.*INVALID_REPLICATION_DATE/);
});

test("a user's permissions hold on every route", async (t) => {
  const { org, conn } = await connect(t);
  const { id } = await conn.sobject('Account').create({ Name: 'A', Secret__c: 's' });
  const Account = { delete: false, hiddenFields: ['Secret__c'], readOnlyFields: ['Phone'] };
  await org.steps({ define: { users: { integration: { objects: { Account, Lead: { read: false } } } } } });

  assert.ok(!('Secret__c' in (await conn.sobject('Account').retrieve(id))));
  assert.ok(!JSON.stringify(await conn.describe('Account')).includes('Secret__c'));
  await assert.rejects(conn.sobject('Account').retrieve([id], { fields: ['Secret__c'] }), { errorCode: 'INVALID_FIELD' });
  assert.deepEqual(codes(await conn.sobject('Account').update([{ Id: id, Phone: '1' }])), ['INVALID_FIELD_FOR_INSERT_UPDATE']);
  assert.deepEqual(codes(await conn.sobject('Account').destroy([id])), ['INSUFFICIENT_ACCESS_OR_READONLY']);
  await assert.rejects(conn.describe('Lead'), { errorCode: 'NOT_FOUND' });
});

test('a data folder keeps records, IDs and the recycle bin through a kill', async (t) => {
  const args = ['--data', scratch(t)];
  const first = await connect(t, args);
  const kept = await first.conn.sobject('Sample__c').create({ Text__c: '12' });
  const binned = await first.conn.sobject('Account').create({ Name: 'Binned', Ext__c: 'b' });
  const child = await first.conn.sobject('Contact').create({ LastName: 'Berg', AccountId: binned.id });
  await first.conn.sobject('Account').destroy(binned.id);
  await first.org.steps({ define: { objects: { Sample__c: { fields: { Text__c: 'number' } } } } });
  first.org.child.kill('SIGKILL');
  await first.org.child.done;

  const { org, conn } = await connect(t, args);
  assert.equal((await conn.sobject('Sample__c').retrieve(kept.id)).Text__c, 12);
  assert.ok((await conn.sobject('Account').create({ Name: 'Next' })).id > binned.id);
  await org.steps({ undelete: { record: binned.id } });
  assert.equal((await conn.sobject('Contact').retrieve(child.id)).AccountId, binned.id);
});
