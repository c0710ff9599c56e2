// SOSL, and the rarer parts of SOQL: subtotals, functions, picklist order, long child lists, recent items and plans.
import assert from 'node:assert/strict';
import test from 'node:test';

import jsforce from 'jsforce';

import { scratch, serve } from './support.js';

const ORG = `
extends: default
users: {integration: {timeZone: Asia/Tokyo}}
objects:
  Account: {fields: {Tier__c: {type: picklist, values: [Low, "Mid's", High]}, Seen__c: dateTime}}
records:
  Account:
    - {Name: Elbtal Baustoffe, Tier__c: High, Site: N, AnnualRevenue: 1234567, BillingLatitude: 51.05, BillingLongitude: 13.74, Seen__c: "2026-01-08T20:30:00Z"}
    - {Name: Öresund Bau, Tier__c: Low, Site: N, Description: "Buys from Elbtal (rarely)", BillingLatitude: 55.6, BillingLongitude: 13}
    - {Name: Nordbank, Phone: "+1 (415) 555-1234", Tier__c: "Mid's", Site: S}
    - {Name: Südbank, Phone: "4155559876", Site: S}
  Contact: [{LastName: Weber, Email: a.weber@elbtal.example}]
`;

async function rig(t) {
  const org = await serve(t, ['--org', 'org.yaml'], { cwd: scratch(t, { 'org.yaml': ORG }) });
  const connection = new jsforce.Connection({ instanceUrl: org.loginUrl, accessToken: await org.token(), version: '62.0' });
  const rows = async (soql) => (await connection.query(soql)).records.map((record) => Object.values(record).slice(1).join()).join(' | ');
  return { org, connection, rows };
}

test('search finds words, phrases and prefixes', async (t) => {
  const { org, connection } = await rig(t);
  const found = async (sosl) => (await connection.search(sosl)).searchRecords.map((record) => record.Name ?? record.attributes.type).join();
  for (const [term, names] of [
    ['{elbtal}', 'Elbtal Baustoffe,Öresund Bau'], ['{elbtal} IN NAME FIELDS', 'Elbtal Baustoffe'], ['{bau}', 'Öresund Bau'],
    ['{oresund}', 'Öresund Bau'], ['{SUDB*}', 'Südbank'], ['{nórdbank}', 'Nordbank'], ['{O\u0308resund}', 'Öresund Bau'],
    ['{4155551234} IN PHONE FIELDS', 'Nordbank'], ['{415\\-555\\-9876}', 'Südbank'], ['{415555*}', 'Nordbank,Südbank'], ['{4155551235}', ''],
    ['{BAU*}', 'Elbtal Baustoffe,Öresund Bau'], ['{?resund}', 'Öresund Bau'], ['{"from elbtal \\(rarely\\)"}', 'Öresund Bau'],
    ['{"elbtal from"}', ''], ['{"baustoffe n"}', ''], ['{elbtal AND NOT rarely}', 'Elbtal Baustoffe'],
    ['{nordbank OR elbtal rarely}', 'Öresund Bau,Nordbank'], ['{(nordbank OR elbtal) rarely}', 'Öresund Bau'],
  ]) {
    assert.equal(await found(`FIND ${term} RETURNING Account(Name)`), names, term);
  }
  await connection.sobject('Lead').create({ LastName: 'Ost', Company: 'Weserhof', City: 'Bremen' });
  assert.deepEqual([await found('FIND {weserhof} IN NAME FIELDS'), await found('FIND {bremen} IN NAME FIELDS')], ['Lead', '']);
  assert.equal(await found('FIND {a.weber@elbtal.example} IN EMAIL FIELDS'), 'Contact');
  assert.equal(await found("FIND {elbtal} RETURNING Contact, Account(Name WHERE Site = 'N' ORDER BY Name DESC) LIMIT 2"), 'Contact,Öresund Bau');
  for (const [sosl, errorCode] of [['FIND {a*}', 'INVALID_SEARCH'], ['FIND elbtal', 'MALFORMED_SEARCH'], ['FIND {(ab}', 'MALFORMED_SEARCH'], ['FIND {ab} RETURNING Nope', 'INVALID_TYPE']]) {
    await assert.rejects(connection.search(sosl), { errorCode });
  }
  const got = await org.rest('GET', '/parameterizedSearch?q=elbtal&sobject=Account&sobject=Contact&Account.fields=Name&Account.limit=1');
  const posted = await org.rest('POST', '/parameterizedSearch', { q: 'elbtal', sobjects: [{ name: 'Account', fields: ['Name'], limit: 1 }, { name: 'Contact' }] });
  assert.deepEqual(got.body.searchRecords.map((record) => record.Name), ['Elbtal Baustoffe', undefined]);
  assert.deepEqual(posted.body, got.body);
});

test('subtotals, functions and the order of a picklist', async (t) => {
  const { connection, rows } = await rig(t);
  for (const [soql, expected] of [
    ['SELECT Tier__c FROM Account ORDER BY Tier__c', " | Low | Mid's | High"],
    ['SELECT MIN(Tier__c), MAX(Tier__c) FROM Account', 'Low,High'],
    ["SELECT Site, Tier__c, GROUPING(Tier__c), COUNT(Id) FROM Account WHERE Site = 'S' GROUP BY ROLLUP(Site, Tier__c)", "S,Mid's,0,1 | S,,0,1 | S,,1,2 | ,,1,2"],
    ["SELECT Site, Tier__c FROM Account WHERE Site = 'N' GROUP BY CUBE(Site, Tier__c) HAVING COUNT(Id) = 1 ORDER BY GROUPING(Site) DESC LIMIT 3", ',Low | ,High | N,Low'],
    ["SELECT Name FROM Account WHERE Site = 'S' AND Name > ''", 'Nordbank | Südbank'],
    ["SELECT Name FROM Account WHERE DISTANCE(BillingAddress, GEOLOCATION(52.52, 13.4), 'km') < 170", 'Elbtal Baustoffe'],
    ["SELECT Name FROM Account WHERE Site = 'N' ORDER BY DISTANCE(BillingAddress, GEOLOCATION(59, 13), 'mi')", 'Öresund Bau | Elbtal Baustoffe'],
    ['SELECT FORMAT(AnnualRevenue), FORMAT(Seen__c), convertCurrency(AnnualRevenue) c FROM Account LIMIT 1', '$1,234,567,1/9/2026, 5:30 AM,1234567'],
    ['SELECT HOUR_IN_DAY(convertTimezone(Seen__c)), WEEK_IN_YEAR(Seen__c) FROM Account WHERE FISCAL_YEAR(Seen__c) = 2026 GROUP BY HOUR_IN_DAY(convertTimezone(Seen__c)), WEEK_IN_YEAR(Seen__c)', '5,2'],
    ['SELECT COUNT(Id) FROM Account USING SCOPE mine WHERE CreatedDate > LAST_N_FISCAL_YEARS:1 WITH USER_MODE', '4'],
  ]) {
    assert.equal(await rows(soql), expected, soql);
  }
  for (const [soql, message] of [
    ['SELECT COUNT(Id) FROM Account GROUP BY AnnualRevenue', /can not be grouped/],
    ['SELECT Id FROM Account WHERE CreatedDate > 2026-01-05T10:00:00 01:00', /no viable alternative at character ' '/],
    ['SELECT Id FROM Account WHERE CreatedDate > Mon Jan 05 2026', /Bind variables only allowed/],
    ['SELECT Id FROM Account WHERE Id IN (SELECT AccountId FROM Contact USING SCOPE mine)', /no clause but WHERE/],
    ['SELECT Id FROM Account WHERE Id NOT IN (SELECT ParentId FROM Account)', /not be on the same object type/],
    ['SELECT Id FROM Account WHERE Id IN (SELECT WhatId FROM Task)', /Entity 'Task' is not supported for semi join/],
    [`SELECT Id FROM Account WHERE ${Array(3).fill('Id IN (SELECT AccountId FROM Contact)').join(' AND ')}`, /Maximum 2 semi join/],
    ['SELECT COUNT(Id) FROM Account LIMIT 1', /cannot also use LIMIT/],
    ['SELECT Id FROM Account FOR UPDATE', /not allowed in this context/],
  ]) {
    await assert.rejects(async () => connection.query(soql), { message });
  }
});

test('a long child list is cut, and its locator serves the rest', async (t) => {
  const { org, connection } = await rig(t);
  const [{ Id }] = (await connection.query('SELECT Id FROM Account LIMIT 1')).records;
  await org.steps({ create: { object: 'Contact', count: 2600, fields: { LastName: '${n}', AccountId: Id } } });
  const { records } = (await org.rest('GET', '/query?q=SELECT+Id,(SELECT+LastName+FROM+Contacts)+FROM+Account')).body;
  assert.equal(records.length, 4);
  const pages = [records[0].Contacts];
  while (!pages.at(-1).done) pages.push((await org.rest('GET', pages.at(-1).nextRecordsUrl)).body);
  assert.deepEqual(pages.map((page) => [page.totalSize, page.records.length, page.records[0].LastName]), [[2600, 499, '1'], [2600, 2000, '500'], [2600, 101, '2500']]);
});

test('recent items follow FOR VIEW, and a plan counts rows', async (t) => {
  const { connection, rows } = await rig(t);
  await rows("SELECT Id FROM Account WHERE Site = 'S' FOR VIEW");
  await rows('SELECT Id FROM Contact FOR VIEW');
  await rows('SELECT Id FROM Account');
  assert.deepEqual((await connection.recent(2)).map((record) => record.Name), ['Weber', 'Nordbank']);
  assert.deepEqual((await connection.sobject('Account').recent()).map((record) => record.Name), ['Nordbank', 'Südbank']);
  const { plans } = await connection.query("SELECT Id FROM Account WHERE Name = 'Nordbank'").explain();
  assert.deepEqual(plans.map((plan) => [plan.leadingOperationType, plan.cardinality, plan.sobjectCardinality]), [['Index', 1, 4], ['TableScan', 1, 4]]);
});

test('TYPEOF selects by the type of the parent', async (t) => {
  const { org, connection } = await rig(t);
  const [account] = (await connection.query('SELECT Id FROM Account LIMIT 1')).records;
  const campaign = await connection.create('Campaign', { Name: 'Spring' });
  await org.steps([account.Id, campaign.id, null].map((WhatId) => ({ create: { object: 'Task', fields: { WhatId } } })));
  const parents = async (rest) => (await connection.query(`SELECT TYPEOF What WHEN Account THEN Site, Tier__c ${rest} END FROM Task`)).records
    .map(({ What }) => What && Object.values(What).slice(1).join());
  assert.deepEqual(await parents('ELSE Name'), ['N,High', 'Spring', null]);
  assert.deepEqual(await parents(''), ['N,High', null, null]);
  await assert.rejects(parents('END, What.Name, TYPEOF Who WHEN Contact THEN Id'), { errorCode: 'MALFORMED_QUERY' });
});

test('FROM gives aliases to parents, and an underscore sorts after the letters', async (t) => {
  const org = await serve(t);
  await org.steps(
    ...['A_', 'Ab', 'AZ'].flatMap((Name) => [{ create: { object: 'Account', as: Name, fields: { Name } } }, { create: { object: 'Contact', fields: { LastName: Name, AccountId: `\${${Name}}` } } }]),
    { create: { object: 'Contact', fields: { LastName: 'Alone' } } },
  );
  const query = async (soql) => (await org.rest('GET', `/query?q=${encodeURIComponent(soql)}`)).body;
  const { records } = await query('SELECT c.LastName, a.Name, o.Username FROM Contact c, c.Account a, A.Owner AS o ORDER BY a.Name');
  assert.deepEqual(records.map((record) => record.Account?.Name), [undefined, 'Ab', 'AZ', 'A_']);
  assert.equal(records[1].Account.Owner.Username, org.username);
  assert.equal((await query("SELECT count() FROM Contact c, c.Account a WHERE a.name = 'ab'")).totalSize, 1);
  assert.equal((await query("SELECT Id FROM Contact, Contact.Account WHERE Account.Name > 'AZ'")).totalSize, 1);
  assert.match((await query('SELECT Id FROM Contact c, c.Nope n'))[0].message, /Didn't understand relationship 'Nope'/);
});
