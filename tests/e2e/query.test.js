// SOQL over REST as jsforce sees it: the shapes of results, paging through locators, errors and permissions.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import jsforce from 'jsforce';
import { scratch, serve } from './support.js';

const ORG = `
extends: default
objects:
  Account: {fields: {Tags__c: {type: multiPicklist, values: [red, green, blue]}}}
  Line__c: {fields: {Account__c: {type: lookup, referenceTo: Account, relationshipName: Lines}, Price__c: {type: number, scale: 2}}}
users:
  intern: {objects: {Contact: {read: false}, Account: {hiddenFields: [Phone, BillingStreet]}}, password: secret}
records:
  Account:
    - {Name: Elbtal, Phone: "030 1", Industry: Energy, BillingCity: Dresden, BillingStreet: Am Ufer 1, NumberOfEmployees: 40, Tags__c: red;green}
    - {Name: Öresund, Industry: energy, NumberOfEmployees: 2, Parent: {Name: Elbtal}, Tags__c: blue}
    - {Name: "O'Neill \\"50%\\""}
  Contact:
    - {LastName: Weber, Account: {Name: Elbtal}, Birthdate: 1980-02-29}
    - {LastName: Adler, Account: {Name: Elbtal}, Birthdate: 1980-12-01}
    - {LastName: Lund, Account: {Name: Öresund}}
    - {LastName: Solo}
  Line__c:
    - {Account__r: {Name: Elbtal}, Price__c: 0.1}
    - {Account__r: {Name: Elbtal}, Price__c: 0.2}
`;

async function connect(org, { username, password } = org) {
  const oauth2 = { loginUrl: org.loginUrl, clientId: org.clientId, clientSecret: org.clientSecret };
  const connection = new jsforce.Connection({ oauth2, version: '62.0' });
  await connection.login(username, password);
  return connection;
}

const serveOrg = (t, text) => serve(t, ['--org', path.join(scratch(t, { 'org.yaml': text }), 'org.yaml')]);
const bare = (value) => JSON.parse(JSON.stringify(value, (key, member) => (key === 'attributes' ? undefined : member)));
const query = (org, soql, rest = '') => org.rest('GET', `/query?q=${encodeURIComponent(soql)}${rest}`);

test('queries on a small org', async (t) => {
  const org = await serveOrg(t, ORG);
  const connection = await connect(org);
  const rows = async (soql) => bare((await connection.query(soql)).records);
  const column = async (soql) => (await rows(soql)).map((row) => Object.values(row)[0]);

  await t.test('a record is its attributes, then its fields in the order selected and in their own case', async () => {
    const [id] = await column("SELECT Id FROM Account WHERE Name = 'elbtal'");
    const { text } = await query(org, `select numberofemployees, a.NAME from account a where id = '${id.slice(0, 15)}'`);
    const attributes = `{"type":"Account","url":"/services/data/v62.0/sobjects/Account/${id}"}`;
    const record = `{"attributes":${attributes},"NumberOfEmployees":40,"Name":"Elbtal"}`;
    assert.equal(text, `{"totalSize":1,"done":true,"records":[${record}]}`);
  });

  await t.test('parents nest, and a missing one is null', async () => {
    assert.deepEqual(await rows('SELECT Account.Parent.Name, LastName, Account.Name FROM Contact ORDER BY LastName OFFSET 1'), [
      { Account: { Parent: { Name: 'Elbtal' }, Name: 'Öresund' }, LastName: 'Lund' },
      { Account: null, LastName: 'Solo' },
      { Account: { Parent: null, Name: 'Elbtal' }, LastName: 'Weber' },
    ]);
  });

  await t.test('children nest with their own filter, order and limit', async () => {
    const soql = `SELECT (SELECT LastName FROM Contacts WHERE Birthdate != null ORDER BY LastName LIMIT 1),
      (SELECT (SELECT LastName FROM Contacts) FROM ChildAccounts), (SELECT Price__c FROM Lines__r) FROM Account LIMIT 2`;
    const nested = (...records) => ({ totalSize: records.length, done: true, records });
    assert.deepEqual(bare((await query(org, soql)).body.records), [
      {
        Contacts: nested({ LastName: 'Adler' }),
        ChildAccounts: nested({ Contacts: nested({ LastName: 'Lund' }) }),
        Lines__r: nested({ Price__c: 0.1 }, { Price__c: 0.2 }),
      },
      { Contacts: null, ChildAccounts: null, Lines__r: null },
    ]);
  });

  await t.test('filters', async () => {
    const quoted = 'O\'Neill "50%"';
    for (const [where, names] of [
      ["Name = 'öRESUND'", ['Öresund']],
      ["Name = 'O\\'Neill \\\"50%\\\"'", [quoted]],
      ["Name LIKE '%\\%_'", [quoted]],
      ["Name = 'x\\' OR 1=1 --'", []],
      ["Tags__c INCLUDES ('green;red', 'blue')", ['Elbtal', 'Öresund']],
      ["Tags__c EXCLUDES ('red')", ['Öresund', quoted]],
      ["Id IN (SELECT AccountId FROM Contact WHERE Account.Parent.Name = 'Elbtal')", ['Öresund']],
      ['Id NOT IN (SELECT AccountId FROM Contact)', [quoted]],
      ['NOT NumberOfEmployees > 1000', ['Elbtal', 'Öresund']],
      ['NOT NumberOfEmployees = 1000', ['Elbtal', 'Öresund', quoted]],
      ["NOT Tags__c INCLUDES ('none')", ['Elbtal', 'Öresund']],
      ["Industry < 'A'", [quoted]],
      ['Parent.IsDeleted = false AND ParentId = null', ['Elbtal', quoted]],
      [`Name IN (${Array.from({ length: 1000 }, (_, n) => `'${n}'`)},'Elbtal')`, ['Elbtal']],
      [Array.from({ length: 400 }, (_, n) => `Name='${n || 'Elbtal'}'`).join(' OR '), ['Elbtal']],
    ]) {
      assert.deepEqual(await column(`SELECT Name FROM Account WHERE ${where}`), names, where);
    }
  });

  await t.test('aggregates', async () => {
    const { body } = await query(org, 'SELECT COUNT() FROM Contact LIMIT 3');
    assert.deepEqual(body, { totalSize: 3, done: true, records: [] });
    assert.deepEqual((await connection.query('SELECT SUM(Price__c), AVG(Price__c) mean, MAX(Price__c) FROM Line__c')).records, [
      { attributes: { type: 'AggregateResult' }, expr0: 0.3, mean: 0.15, expr1: 0.2 },
    ]);
    assert.deepEqual(await rows('SELECT Industry, COUNT(Id), SUM(NumberOfEmployees) FROM Account GROUP BY Industry'), [
      { Industry: 'Energy', expr0: 2, expr1: 42 },
      { Industry: null, expr0: 1, expr1: null },
    ]);
    const having = "HAVING COUNT(Id) > 1 OR MAX(LastName) = 'LUND' ORDER BY COUNT(Id)";
    assert.deepEqual(await rows(`SELECT Account.Name, MIN(Birthdate) FROM Contact GROUP BY Account.Name ${having}`), [
      { Name: 'Öresund', expr0: null },
      { Name: 'Elbtal', expr0: '1980-02-29' },
    ]);
    assert.deepEqual(await column('SELECT COUNT_DISTINCT(Industry) FROM Account'), [1]);
    const quarter = 'CALENDAR_QUARTER(Birthdate)';
    assert.deepEqual(await column(`SELECT ${quarter} FROM Contact WHERE CALENDAR_YEAR(Birthdate) = 1980 GROUP BY ${quarter}`), [1, 4]);
  });

  await t.test('FIELDS, addresses, and the star that jsforce expands', async () => {
    const [all] = await rows('SELECT FIELDS(ALL) FROM Account LIMIT 1');
    assert.equal(all.BillingAddress.city, 'Dresden');
    assert.equal(all.ShippingAddress, null);
    const [custom] = await rows(`SELECT FIELDS(CUSTOM) FROM Account WHERE Id IN ('${all.Id}')`);
    const [standard] = await rows('SELECT FIELDS(STANDARD) FROM Account');
    assert.equal(custom.Tags__c, 'red;green');
    assert.ok(!('Tags__c' in standard) && !('Id' in custom));
    assert.deepEqual({ ...standard, ...custom }, all);
    assert.deepEqual(bare(await connection.sobject('Account').findOne({ Name: 'Elbtal' })), all);
  });

  await t.test('columns=true describes what the sf CLI prints', async () => {
    const outline = (column) => [column.displayName, column.aggregate, ...column.joinColumns.map(outline)];
    const columns = async (soql) => (await query(org, soql, '&columns=true')).body.columnMetadata.map(outline);
    assert.deepEqual(await columns('SELECT name, Owner.Email, (SELECT Id FROM Contacts) FROM Account'), [
      ['Name', false],
      ['Owner', false, ['Email', false]],
      ['Contacts', true, ['Id', false]],
    ]);
    assert.deepEqual(await columns('SELECT AVG(Price__c) FROM Line__c'), [['avg(Price__c)', true]]);
  });

  await t.test('errors', async () => {
    const contacts = 'SELECT AccountId FROM Contact';
    for (const [soql, errorCode, message] of [
      ['', 'MALFORMED_QUERY', /query string has to be specified/],
      ['SELECT Id FROM Acount', 'INVALID_TYPE', /Row:1:Column:16\nsObject type 'Acount' is not supported/],
      ['SELECT Id FROM Order__e', 'INVALID_TYPE', /not supported/],
      ['SELECT Id,\n  Nme FROM Account', 'INVALID_FIELD', /Row:2:Column:3\nNo such column 'Nme' on entity 'Account'/],
      ['SELECT Boss.Name FROM Account', 'INVALID_FIELD', /relationship 'Boss' in field path/],
      ['SELECT (SELECT Id FROM Contact) FROM Account', 'INVALID_FIELD', /'Contact' in FROM part of query call/],
      ['SELECT Name, name FROM Account', 'INVALID_FIELD', /duplicate field selected: Name/],
      ['SELECT Name n FROM Account', 'MALFORMED_QUERY', /only aggregate expressions use field aliasing/],
      ['SELECT Name, COUNT(Id) FROM Account', 'MALFORMED_QUERY', /grouped or aggregated: Name/],
      ['SELECT Name, COUNT() FROM Account', 'MALFORMED_QUERY', /grouped or aggregated: Name/],
      ['SELECT SUM(Name) FROM Account', 'MALFORMED_QUERY', /does not support aggregate operator SUM/],
      ['SELECT Id FROM Account WHERE COUNT(Id) > 1', 'MALFORMED_QUERY', /aggregate function in WHERE/],
      ["SELECT Id FROM Account WHERE Description = 'x'", 'INVALID_FIELD', /can not be filtered/],
      ['SELECT Id FROM Account ORDER BY BillingAddress', 'INVALID_FIELD', /can not be sorted/],
      ['SELECT Id FROM Account WHERE CreatedDate > 2026-01-05', 'INVALID_FIELD', /must be of type dateTime/],
      ["SELECT Id FROM Account WHERE Id = 'wonky'", 'INVALID_QUERY_FILTER_OPERATOR', /invalid ID field: wonky/],
      ['SELECT FIELDS(ALL) FROM Account', 'MALFORMED_QUERY', /LIMIT of at most 200/],
      ['SELECT FIELDS(ALL) FROM Account WHERE COUNT() = 1', 'MALFORMED_QUERY', /LIMIT of at most 200/],
      ['SELECT Id FROM Account OFFSET 2001', 'NUMBER_OUTSIDE_VALID_RANGE', /offset allowed is 2000/],
      [`SELECT ${'Parent.'.repeat(6)}Id FROM Account`, 'MALFORMED_QUERY', /more than 5 levels/],
      [`SELECT Id FROM Account WHERE Name = 'x' OR Id IN (${contacts})`, 'MALFORMED_QUERY', /with the 'OR' operator/],
      [`SELECT Id FROM Account WHERE Id IN (${contacts} WHERE AccountId IN (${contacts}))`, 'MALFORMED_QUERY', /Nesting/],
      [`SELECT Id FROM Lead WHERE Id IN (${contacts})`, 'INVALID_QUERY_FILTER_OPERATOR', /same object type/],
      [`SELECT Id FROM Account WHERE ${'NOT ('.repeat(90)}Name = 'x'${')'.repeat(90)}`, 'QUERY_TOO_COMPLICATED', /./],
    ]) {
      const { status, body } = await query(org, soql);
      assert.deepEqual([status, body[0]?.errorCode], [400, errorCode], soql);
      assert.match(body[0].message, message);
    }
  });

  await t.test('what a user may not read does not exist, by any path', async () => {
    const intern = await connect(org, { username: 'intern@orgsim.example', password: 'secret' });
    for (const [soql, errorCode] of [
      ['SELECT Id FROM Contact', 'INVALID_TYPE'],
      ['SELECT Id FROM Account WHERE Id IN (SELECT AccountId FROM Contact)', 'INVALID_TYPE'],
      ['SELECT (SELECT Id FROM Contacts) FROM Account', 'INVALID_FIELD'],
      ['SELECT Phone FROM Account', 'INVALID_FIELD'],
      ['SELECT Id FROM Line__c ORDER BY Account__r.Phone', 'INVALID_FIELD'],
      ["SELECT Id FROM Account WHERE Phone LIKE '0%'", 'INVALID_FIELD'],
    ]) {
      await assert.rejects(async () => intern.query(soql), { errorCode }, soql);
    }
    const [all] = (await intern.query('SELECT FIELDS(STANDARD) FROM Account')).records;
    assert.deepEqual([all.Name, all.Phone, all.BillingAddress.street], ['Elbtal', undefined, null]);
  });

  await t.test('only queryAll sees the recycle bin', async () => {
    const [id] = await column("SELECT Id FROM Contact WHERE LastName = 'Solo'");
    await connection.sobject('Contact').destroy(id);
    const soql = 'SELECT IsDeleted FROM Contact WHERE AccountId = null';
    assert.deepEqual(await rows(soql), []);
    assert.deepEqual(bare((await connection.query(soql, { scanAll: true })).records), [{ IsDeleted: true }]);
  });

  await t.test('the same query follows the calendar and the metadata', async () => {
    const soql = 'SELECT Tags__c FROM Account WHERE CreatedDate = LAST_N_DAYS:1 LIMIT 1';
    assert.deepEqual(await column(soql), ['red;green']);
    await org.steps({ advance: '2d' });
    assert.deepEqual((await query(org, soql)).body.records, []);
    await org.steps({ define: { objects: { Account: { fields: { Tags__c: null } } } } });
    assert.equal((await query(org, soql)).body[0].errorCode, 'INVALID_FIELD');
  });
});

test('paging', async (t) => {
  const org = await serveOrg(t, 'users: {other: {password: secret}}');
  const [{ ids }] = await org.steps({ create: { object: 'Account', fields: { Name: 'Customer ${n}' }, count: 4100 } });
  const connection = await connect(org);
  const soql = 'SELECT Id, Name FROM Account';

  await t.test('jsforce fetches every page', async () => {
    const { records, totalSize, done } = await connection.query(soql, { autoFetch: true, maxFetch: 10000 });
    assert.deepEqual([totalSize, done], [4100, true]);
    assert.deepEqual(records.map((record) => record.Id), ids);
  });

  await t.test('batchSize is clamped, and holds for later pages', async () => {
    const first = await connection.query(soql, { headers: { 'Sforce-Query-Options': 'batchSize=5' } });
    const second = await connection.queryMore(first.nextRecordsUrl);
    assert.deepEqual([first.records.length, second.records.length, second.records[0].Id], [200, 200, ids[200]]);
    assert.match(second.nextRecordsUrl, /\/services\/data\/v62\.0\/query\/01g\w{15}-400$/);
  });

  await t.test('children count towards a page', async () => {
    await org.steps({ create: { object: 'Contact', fields: { LastName: 'Weber', AccountId: ids[0] }, count: 30 } });
    const { body } = await query(org, 'SELECT (SELECT Id FROM Contacts) FROM Account');
    assert.deepEqual([body.totalSize, body.records.length], [4100, 1970]);
  });

  await t.test('an aggregate query has one page or none', async () => {
    assert.equal((await query(org, 'SELECT Name FROM Account GROUP BY Name')).body[0].errorCode, 'EXCEEDED_ID_LIMIT');
  });

  await t.test('the rows are fixed at the first call, and a page can be read again', async () => {
    const next = (await query(org, soql)).body.nextRecordsUrl.replace('-2000', '-4000');
    await org.steps(
      { delete: { record: ids[4000] } },
      { update: { record: ids[4001], fields: { Name: 'Renamed' } } },
      { create: { object: 'Account', fields: { Name: 'Late' } } },
    );
    const { body } = await org.rest('GET', next);
    assert.deepEqual(Object.keys(body), ['totalSize', 'done', 'records']);
    assert.deepEqual(bare(body.records), ids.slice(4000).map((Id, n) => ({ Id, Name: `Customer ${4001 + n}` })));
    assert.deepEqual((await org.rest('GET', next)).body, body);
  });

  await t.test("a locator is its user's, and lasts two days", async () => {
    const next = (await query(org, soql)).body.nextRecordsUrl;
    const invalid = [{ message: 'invalid query locator', errorCode: 'INVALID_QUERY_LOCATOR' }];
    const other = await connect(org, { username: 'other@orgsim.example', password: 'secret' });
    await assert.rejects(async () => other.queryMore(next), { errorCode: 'INVALID_QUERY_LOCATOR' });
    for (const offset of ['-4101', '--1', '-x', '']) {
      assert.deepEqual((await org.rest('GET', next.replace('-2000', offset))).body, invalid);
    }
    await org.steps({ advance: '47h' });
    assert.equal((await org.rest('GET', next)).status, 200);
    await org.steps({ advance: '1h' });
    assert.deepEqual((await org.rest('GET', next)).body, invalid);
  });
});

test('a repeated query follows the rows, the permissions and the calendar', async (t) => {
  const org = await serve(t);
  const query = (soql) => org.rest('GET', `/query?q=${encodeURIComponent(soql)}`);
  const sizes = async () => [
    (await query('SELECT Phone FROM Account')).body.totalSize,
    (await query('SELECT Name FROM Account WHERE CreatedDate = LAST_N_DAYS:2')).body.totalSize,
  ];
  assert.deepEqual(await sizes(), [0, 0]);
  await org.steps({ create: { object: 'Account', count: 40, fields: { Name: 'Customer ${n}' } } });
  assert.deepEqual(await sizes(), [40, 40]);
  await org.steps({ advance: '120h' });
  assert.deepEqual(await sizes(), [40, 0]);
  await org.steps({ define: { users: { integration: { objects: { Account: { hiddenFields: ['Phone'] } } } } } });
  assert.equal((await query('SELECT Phone FROM Account')).body[0].errorCode, 'INVALID_FIELD');
});
