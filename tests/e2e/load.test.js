// A user's own org from an SFDX folder, CSV files and tree files.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { orgsim, scratch, serve, until } from './support.js';

async function open(t, files) {
  const org = await serve(t, ['--org', path.join(scratch(t, files), 'org.yaml')]);
  org.rows = async (soql) => {
    const { body, text } = await org.rest('GET', `/query?q=${encodeURIComponent(soql)}`);
    assert.ok(body.records, text);
    const flatten = (value) => (value?.attributes ? Object.values(value).slice(1).flatMap(flatten) : [value]);
    return body.records.map(flatten);
  };
  return org;
}

async function refusal(t, files, args = []) {
  const { status, stderr } = await orgsim(['serve', '--port', '0', '--org', 'org.yaml', ...args], {
    cwd: scratch(t, files),
    timeout: 20_000,
  });
  assert.equal(status, 2, stderr);
  return stderr;
}

const xml = (root, body) =>
  `<?xml version="1.0" encoding="UTF-8"?>\n<${root} xmlns="http://soap.sforce.com/2006/04/metadata">\n${body}\n</${root}>\n`;
const OBJECTS = 'force-app/main/default/objects';
const field = (object, name, body) => ({ [`${OBJECTS}/${object}/fields/${name}.field-meta.xml`]: xml('CustomField', body) });

test('an SFDX folder gives objects, fields and events, and names the rest', async (t) => {
  const org = await open(t, {
    'org.yaml': 'sfdx: force-app\nobjects: {Invoice__c: {fields: {Code__c: {length: 5}}}}\n',
    [`${OBJECTS}/Invoice__c/Invoice__c.object-meta.xml`]: xml(
      'CustomObject',
      '<label>Bill</label><nameField><type>AutoNumber</type><displayFormat>B-{000}</displayFormat></nameField>',
    ),
    ...field('Invoice__c', 'Account__c', '<type>MasterDetail</type><referenceTo>Account</referenceTo><relationshipName>Bills</relationshipName>'),
    ...field('Invoice__c', 'Code__c', '<type>Text</type><length>9</length><externalId>true</externalId><defaultValue>"R&amp;D"</defaultValue>'),
    ...field('Invoice__c', 'Tax__c', '<type>Percent</type><precision>5</precision><scale>2</scale><defaultValue>0.19</defaultValue>'),
    ...field('Invoice__c', 'State__c', '<type>Picklist</type><valueSet><restricted>true</restricted><valueSetName>States</valueSetName></valueSet>'),
    ...field('Invoice__c', 'Gross__c', '<type>Currency</type><formula>1 + Tax__c</formula>'),
    ...field('Invoice__c', 'Product__c', '<type>Lookup</type><referenceTo>Product2</referenceTo>'),
    ...field('Invoice__c', 'Remote__c', '<type>ExternalLookup</type>'),
    ...field('Account', 'Phone', '<trackFeedHistory>true</trackFeedHistory>'),
    ...field('Account', 'Tier', ''),
    ...field('Product2', 'Size__c', '<type>Text</type>'),
    ...field('Paid__e', 'Amount__c', '<type>Number</type><externalId>false</externalId>'),
    [`${OBJECTS}/Invoice__c/validationRules/Positive.validationRule-meta.xml`]: xml('ValidationRule', ''),
    'force-app/main/default/triggers/OnInvoice.trigger-meta.xml': xml('ApexTrigger', ''),
    'force-app/main/default/globalValueSets/States.globalValueSet-meta.xml': `\uFEFF${xml(
      'GlobalValueSet',
      '<customValue><fullName>Open</fullName><default>true</default></customValue>',
    )}`,
  });
  const Account__c = (await org.rest('POST', '/sobjects/Account', { Name: 'A' })).body.id;
  const create = async (fields) => (await org.rest('POST', '/sobjects/Invoice__c', fields)).body[0]?.errorCode;
  assert.equal(await create({}), 'REQUIRED_FIELD_MISSING');
  assert.equal(await create({ Account__c, State__c: 'Void' }), 'INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST');
  assert.equal(await create({ Account__c, Gross__c: 1 }), 'INVALID_FIELD_FOR_INSERT_UPDATE');
  assert.equal(await create({ Account__c, Code__c: '123456' }), 'STRING_TOO_LONG');
  assert.equal(await create({ Account__c }), undefined);
  assert.deepEqual(await org.rows('SELECT Name, Code__c, Tax__c, State__c, Account__r.Name FROM Invoice__c'), [
    ['B-001', 'R&D', 19, 'Open', 'A'],
  ]);
  assert.equal((await org.rest('GET', `/sobjects/Account/${Account__c}/Bills__r`)).body.totalSize, 1);
  assert.equal((await org.rest('POST', '/sobjects/Paid__e', { Amount__c: 5 })).status, 201);

  for (const name of ['Gross__c', 'Product__c', 'Remote__c', 'Account.Tier', '(object): Product2', 'Positive', 'OnInvoice'])
    await until(() => org.child.err.includes(name), `a warning about ${name}`, 10_000);
  assert.doesNotMatch(org.child.err, /Phone/);
});

test('CSV files keep their IDs and links, in any order', async (t) => {
  const org = await open(t, {
    'org.yaml': `objects:
  Account: {fields: {Ext__c: {type: text, externalId: true}, Plant__c: {type: lookup, referenceTo: Plant__c}}}
  Plant__c: {}
recordFiles: [data/Account.csv, data/Plant__c.csv, {file: data/people.csv, object: Contact, ignore: [Notes]}]`,
    'data/Account.csv': `Id,Name,ParentId,Plant__c,Ext__c,OwnerId,LastModifiedDate
001Pc00000LuBMU,"Branch, ""North""",001Pc00000LuBMV,a7X000000000001,01234,005Pc0000000001,2020-01-01T00:00:00.000+0000
001Pc00000LuBMV,Head office,,,#N/A,,\n`,
    'data/Plant__c.csv': 'Id,Name\na7X000000000001,Pirna\n',
    'data/people.csv': 'LastName,Account.Ext__c,Notes,Description\nBerg,01234,x,"two\r\nlines"\n',
  });
  const soql = 'SELECT AccountId, Account.Name, Account.Parent.Name, Account.Plant__r.Name, Account.LastModifiedDate, Description FROM Contact';
  assert.deepEqual(await org.rows(soql), [
    ['001Pc00000LuBMUIA3', 'Branch, "North"', 'Head office', 'Pirna', '2020-01-01T00:00:00.000+0000', 'two\nlines'],
  ]);
  await until(() => /Account\.csv:2: OwnerId names users/.test(org.child.err), 'the warning', 10_000);
});

test("a spreadsheet's CSV reads the same as the API's", async (t) => {
  const forms = [
    'Name,Amount,CloseDate,StageName\nMüller,1234.5,2026-01-31,Won\n',
    '\uFEFFsep=;\r\nname;AMOUNT;Close Date;StageName;\r\n;;;;\r\nMüller;1.234,50 €;31.01.2026;Won;\r\n',
    'Open deals\n\nName\tAmount\tclose_date\tStageName\tLastViewedDate\r Müller \t$1,234.50\t1/31/2026\tWon',
  ];
  const org = await open(t, {
    'org.yaml': `recordFiles: [${forms.map((_, i) => `Opportunity.${i}.csv`)}]`,
    ...Object.fromEntries(forms.map((text, i) => [`Opportunity.${i}.csv`, text])),
  });
  const rows = await org.rows('SELECT Name, Amount, CloseDate FROM Opportunity');
  assert.deepEqual(rows, Array(forms.length).fill(['Müller', 1234.5, '2026-01-31']));
  await until(() => org.child.err.includes('Opportunity.LastViewedDate is not loaded'), 'the warning', 10_000);
});

test('what can be read two ways needs an option', async (t) => {
  const csv = { 'Opportunity.csv': 'Name;StageName;Amount;CloseDate\nA;Won;1.234;01/02/2026\n' };
  const files = (options) => ({ ...csv, 'org.yaml': `recordFiles: [{file: Opportunity.csv, ${options}}]` });
  assert.match(await refusal(t, files('')), /Opportunity\.csv:2:7: Amount: "1\.234" .*decimalMark/);
  assert.match(await refusal(t, files('decimalMark: comma')), /Opportunity\.csv:2:13: .*dateOrder/);
  const org = await open(t, files('decimalMark: comma, dateOrder: day-first'));
  assert.deepEqual(await org.rows('SELECT Amount, CloseDate FROM Opportunity'), [[1234, '2026-02-01']]);
});

test('tree files and plans keep their references', async (t) => {
  const record = (type, referenceId, fields) => ({ attributes: { type, referenceId }, ...fields });
  const json = (...records) => JSON.stringify({ records }, null, 4);
  const org = await open(t, {
    'org.yaml': 'recordFiles: [data/plan.json]',
    'data/plan.json': JSON.stringify([
      { sobject: 'Account', saveRefs: true, files: ['Account.json'] },
      { sobject: 'Contact', resolveRefs: true, files: ['Contact.json'] },
    ]),
    'data/Account.json': json(
      record('Account', 'AccountRef1', {
        Name: 'North',
        AnnualRevenue: 3.5e8,
        Contacts: { records: [record('Contact', 'ContactRef1', { LastName: 'Nested', ReportsToId: '@ContactRef2' })] },
      }),
      record('Account', 'AccountRef2', { Name: 'South', Contacts: null }),
    ),
    'data/Contact.json': json(record('Contact', 'ContactRef2', { LastName: 'Boss', AccountId: '@AccountRef2' })),
  });
  assert.deepEqual(await org.rows('SELECT Name, Account.Name, Account.AnnualRevenue, ReportsTo.Name FROM Contact ORDER BY Name'), [
    ['Boss', 'South', null, null],
    ['Nested', 'North', 350000000, 'Boss'],
  ]);
});

test('a mistake is named with its place and its remedy', async (t) => {
  const csv = (text) => ({ 'org.yaml': 'recordFiles: [Account.csv]', 'Account.csv': text });
  const yaml = (text) => ({ 'org.yaml': text });
  const cases = [
    [yaml('objects: {Acount: {}}'), /org\.yaml:1:11: .*"Account"/],
    [yaml('objects: {Account: {fields: {Tier: text}}}'), /org\.yaml:1:30: .*Tier__c/],
    [yaml('objects: {Account: {fields: {A__c: txt}}}'), /org\.yaml:1:36: .*"text"/],
    [yaml('objects: {Account: {fields: {A__c: {type: date, length: 3}}}}'), /a date field takes no `length`/],
    [yaml('objects: {Account: {fields: {A__c: {type: number, default: x}}}}'), /1:60: A__c takes a number/],
    [yaml('objects: {Account: {fields: {"A\\"__c": text}}}'), /is not an API name/],
    [yaml('objects: {sqlite_a__c: {}}'), /is reserved/],
    [yaml('objects: {User: {fields: {IsDeleted: {type: text, standard: true}}}}'), /is reserved/],
    [yaml('events: {Order: {}}'), /Order__e/],
    [yaml('records: {Account: [{Name: A, Phnoe: 1}]}'), /org\.yaml:1:31: .*"Phone"/],
    [yaml('records: {Contact: [{Email: a@b.de}]}'), /org\.yaml:1:2\d: REQUIRED_FIELD_MISSING/],
    [yaml('sfdx: nowhere'), /org\.yaml:1:7: nowhere is not a folder/],
    [{ ...yaml('sfdx: force-app'), ...field('Account', 'A__c', '<type>') }, /A__c\.field-meta\.xml:\d+:\d+: not well-formed/],
    [csv('Name,Phnoe\nA,1\n'), /Account\.csv:1:6: .*"Phone".*ignore: \[Phnoe\]/],
    [csv('Name,Phone\nBerg, Ada,1\n'), /Account\.csv:2:11: .*needs quotes/],
    [csv('Name,Tier__c\nA,1\n'), /Account\.csv:1:6: unknown Account field/],
    [csv('Name,AnnualRevenue\nA,1\nTotal,1\n'), /Account\.csv:3:1: this row looks like a sum/],
    [csv('Name,Phone,Fax\nA,1,2\nEnd of report\n'), /Account\.csv:3:1: .*not a record/],
    [csv('Name\nA\n"B\n'), /Account\.csv:3:1: this quote is never closed/],
    [csv('Name,ParentId\nA,001000000000009\n'), /Account\.csv:2:3: ParentId points to .* none of the files/],
  ];
  for (const [files, message] of cases) assert.match(await refusal(t, files), message);
});

test('a changed org file never loses what a data folder holds', async (t) => {
  const data = ['--data', scratch(t)];
  const file = (fields) => ({ 'org.yaml': `objects: {Account: {fields: ${fields}}}\nrecords: {Account: [{Name: A}]}` });
  const visit = async (fields, work) => {
    const org = await serve(t, ['--org', path.join(scratch(t, file(fields)), 'org.yaml'), ...data]);
    const result = await work(org);
    org.child.kill();
    await org.child.done;
    return result;
  };
  await visit('{Grade__c: text}', (org) => org.rest('POST', '/sobjects/Account', { Name: 'B', Grade__c: 'gold' }));
  assert.match(await refusal(t, file('{Grade__c: number}'), data), /Account\.Grade__c is now of type number/);
  await visit('{Other__c: checkbox}', (org) => org.steps({ define: { objects: { Account: { fields: { Third__c: 'text' } } } } }));
  const { body } = await visit('{Grade__c: text}', (org) => org.rest('GET', '/query?q=SELECT+Grade__c+FROM+Account'));
  assert.deepEqual(body.records.map((record) => record.Grade__c), [null, 'gold']);
});
