// A user's own org from an SFDX folder, CSV files and tree files.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { open, refusal, xml } from './own-org-support.js';
import { orgsim, scratch, serve, until } from './support.js';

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
    ...field('Invoice__c', 'Gross__c', '<type>Currency</type><scale>2</scale><formula>1 + Tax__c</formula>'),
    ...field('Invoice__c', 'Product__c', '<type>Lookup</type><referenceTo>Quote</referenceTo>'),
    ...field('Invoice__c', 'Remote__c', '<type>ExternalLookup</type>'),
    ...field('Account', 'Phone', '<trackFeedHistory>true</trackFeedHistory>'),
    ...field('Account', 'Tier', ''),
    ...field('Quote', 'Size__c', '<type>Text</type>'),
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
  assert.deepEqual(await org.rows('SELECT Name, Code__c, Tax__c, State__c, Gross__c, Account__r.Name FROM Invoice__c'), [
    ['B-001', 'R&D', 19, 'Open', 1.19, 'A'],
  ]);
  assert.equal((await org.rest('GET', `/sobjects/Account/${Account__c}/Bills__r`)).body.totalSize, 1);
  assert.equal((await org.rest('POST', '/sobjects/Paid__e', { Amount__c: 5 })).status, 201);

  for (const name of ['Product__c', 'Remote__c', 'Account.Tier', '(object): Quote', 'Positive', 'OnInvoice'])
    await until(() => org.child.err.includes(name), `a warning about ${name}`, 10_000);
  assert.doesNotMatch(org.child.err, /Phone/);
});

test("a project's picklists keep their labels, and take values in any case and order", async (t) => {
  const values = (...pairs) => `<valueSet><restricted>true</restricted><valueSetDefinition>${
    pairs.map(([value, label]) => `<value><fullName>${value}</fullName><label>${label}</label></value>`).join('')}</valueSetDefinition></valueSet>`;
  const org = await open(t, {
    'org.yaml': 'sfdx: force-app\nrecordFiles: [Account.csv]',
    ...field('Account', 'State__c', `<type>Picklist</type>${values(['O', 'Open; unpaid'], ['P', "Paid, at O'Hare"])}`),
    ...field('Account', 'Tags__c', `<type>MultiselectPicklist</type>${values(['z', 'Zinc'], ['a', 'Alloy'], ['Tin', 'Tin'])}`),
    'Account.csv': 'Name,State__c,Tags__c\nA,Open; unpaid,Alloy; Zinc\nB,,\n',
  });
  await org.create('Account', { Name: 'C', State__c: 'p', Tags__c: 'tin; a;a;' });
  assert.deepEqual(await org.rows('SELECT State__c, Tags__c FROM Account'), [['O', 'z;a'], [null, null], ['P', 'a;Tin']]);
  assert.deepEqual(await org.rows('SELECT toLabel(State__c), toLabel(Tags__c) FROM Account'), [['Open; unpaid', 'Zinc;Alloy'], [null, null], ["Paid, at O'Hare", 'Alloy;Tin']]);
  assert.deepEqual(await org.rows("SELECT Name FROM Account WHERE Tags__c = 'a;z' AND toLabel(State__c) = 'open; unpaid'"), [['A']]);
  assert.deepEqual(await org.rows("SELECT Name FROM Account WHERE Tags__c INCLUDES ('Tin; a')"), [['C']]);
  assert.equal((await org.refusal('POST', 'Account', { Name: 'D', Tags__c: 'Zinc' })).errorCode, 'INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST');
  const { fields } = (await org.rest('GET', '/sobjects/Account/describe')).body;
  assert.deepEqual(fields.find(({ name }) => name === 'Tags__c').picklistValues.map(({ label }) => label), ['Zinc', 'Alloy', 'Tin']);
  await org.create('Opportunity', { Name: 'Yard', StageName: 'closed won', CloseDate: '2026-05-01' });
  assert.deepEqual(await org.rows('SELECT StageName, IsWon FROM Opportunity'), [['Closed Won', true]]);
});

test('a child moves to another master only if the project allows it', async (t) => {
  const master = '<type>MasterDetail</type><referenceTo>Account</referenceTo>';
  const org = await open(t, {
    'org.yaml': 'sfdx: force-app',
    ...field('Invoice__c', 'Buyer__c', master),
    ...field('Invoice__c', 'Payer__c', `${master}<reparentableMasterDetail>true</reparentableMasterDetail>`),
  });
  const [first, second] = [await org.create('Account', { Name: 'A' }), await org.create('Account', { Name: 'B' })];
  const invoice = `Invoice__c/${await org.create('Invoice__c', { Buyer__c: first, Payer__c: first })}`;
  assert.equal((await org.refusal('PATCH', invoice, { Buyer__c: second })).errorCode, 'INVALID_FIELD_FOR_INSERT_UPDATE');
  assert.equal(await org.refusal('PATCH', invoice, { Buyer__c: first, Payer__c: second }), undefined);
  assert.deepEqual(await org.rows('SELECT Buyer__c, Payer__c FROM Invoice__c'), [[first, second]]);
});

test('a project in the older format gives rules, roll-ups, settings, metadata and channels', async (t) => {
  const tag = (name, ...body) => `<${name}>${body.join('')}</${name}>`;
  const part = (kind, name, body) => tag(kind, tag('fullName', name), body);
  const criterion = (name, operation, value) => tag('summaryFilterItems', tag('field', `Stop__c.${name}`), tag('operation', operation), tag('value', value));
  const value = (name, text) => tag('values', tag('field', name), tag('value', text));
  const org = await open(t, {
    'org.yaml': 'sfdx: src',
    'src/objects/Trip__c.object': xml('CustomObject', [
      part('fields', 'Km__c', '<type>Summary</type><summaryOperation>sum</summaryOperation><summarizedField>Stop__c.Km__c</summarizedField><summaryForeignKey>Stop__c.Trip__c</summaryForeignKey>'
        + criterion('Name', 'notEqual', "Kiel, O'Hare") + criterion('Skipped__c', 'equals', 'False') + criterion('CreatedDate', 'greaterThan', '1/31/2020')),
      part('fields', 'Note__c', '<type>Text</type><formula>$Label.Far &amp; TEXT($Setup.Travel__c.Most__c) &amp; $CustomMetadata.Zone__mdt.North.Next__r.Label</formula>'),
      part('fields', 'Link__c', '<type>Text</type><formula>$Api.Session_ID</formula>'),
      part('validationRules', 'Named', `<active>true</active><errorConditionFormula>RecordType.DeveloperName = 'Long' &amp;&amp; Name = 'x'</errorConditionFormula><errorMessage>Name it</errorMessage>`),
      part('recordTypes', 'Long', '<active>true</active><label>Long trip</label>'),
    ].join('')),
    'src/objects/Stop__c.object': xml('CustomObject', part('fields', 'Trip__c', '<type>MasterDetail</type><referenceTo>Trip__c</referenceTo>')
      + part('fields', 'Km__c', '<type>Number</type>') + part('fields', 'Skipped__c', '<type>Checkbox</type>')),
    'src/objects/Activity.object': xml('CustomObject', part('fields', 'Mood__c', '<type>Text</type>')),
    'src/objects/Travel__c.object': xml('CustomObject', tag('customSettingsType', 'Hierarchy') + part('fields', 'Most__c', '<type>Number</type><defaultValue>7</defaultValue>')),
    'src/objects/Zone__mdt.object': xml('CustomObject', part('fields', 'Next__c', '<type>MetadataRelationship</type><referenceTo>Zone__mdt</referenceTo>')),
    'src/customMetadata/Zone.North.md': xml('CustomMetadata', value('Next__c', 'South')),
    'src/customMetadata/Zone.South.md': xml('CustomMetadata', tag('label', 'the south')),
    'src/customMetadata/README.md': 'Not metadata',
    'src/labels/CustomLabels.labels': xml('CustomLabels', part('labels', 'Far', tag('value', 'Far'))),
    'src/platformEventChannels/Trips__chn.platformEventChannel': xml('PlatformEventChannel', tag('channelType', 'data')),
    'src/platformEventChannelMembers/A.platformEventChannelMember': xml('PlatformEventChannelMember',
      '<eventChannel>Trips__chn</eventChannel><selectedEntity>Trip__ChangeEvent</selectedEntity><filterExpression>Km__c &gt; 0</filterExpression><enrichedFields><name>Name</name></enrichedFields>'),
    'src/platformEventChannelMembers/B.platformEventChannelMember': xml('PlatformEventChannelMember', tag('selectedEntity', 'QuoteChangeEvent')),
    'src/managedEventSubscriptions/Trips.managedEventSubscription': xml('ManagedEventSubscription', '<topicName>/data/Trips__chn</topicName><defaultReplay>EARLIEST</defaultReplay>'),
  });
  const [[RecordTypeId]] = await org.rows("SELECT Id FROM RecordType WHERE Name = 'Long trip'");
  assert.equal((await org.refusal('POST', 'Trip__c', { Name: 'x', RecordTypeId })).message, 'Name it');
  const Trip__c = await org.create('Trip__c', { Name: 'x' });
  for (const stop of [{ Name: 'Ulm', Km__c: 5 }, { Name: "o'hare", Km__c: 50 }, { Name: 'Hof', Km__c: 500, Skipped__c: true }]) await org.create('Stop__c', { Trip__c, ...stop });
  assert.deepEqual(await org.rows('SELECT Km__c, Note__c FROM Trip__c'), [[5, 'Far7the south']]);
  await org.create('Task', { Mood__c: 'fine' });
  assert.equal((await org.refusal('POST', 'Zone__mdt', { DeveloperName: 'West' })).errorCode, 'CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY');
  const channel = (await (await fetch(`${org.controlUrl}/state`)).json()).channels.find((each) => each.topic === '/data/Trips__chn');
  assert.deepEqual([channel.retained, channel.managed.length], [1, 1]);
  assert.match(await org.warnings(), /\(platformEventChannelMember\): B\n.*Trip__c\.Link__c is not computed: the variable \$Api/);
});

test('saved describe replies become an org file that gives the same replies', async (t) => {
  const source = await open(t, {
    'org.yaml': `stateAndCountryCodes: false
objects:
  Account: {fields: {Rating: {values: [A, B]}, Tier: {type: integer, standard: true}, Place__c: geolocation}, recordTypes: {Shop: {default: true}}}
  Quote: {keyPrefix: 0Q0, fields: {Tax: {type: currency, scale: 2, standard: true}}}
  Trip__c:
    keyPrefix: a7X
    fields:
      Account__c: {type: lookup, referenceTo: Account, relationshipName: Trips__r, onDelete: cascade, required: true, createOnly: true}
      Code__c: {type: text, length: 9, externalId: true, unique: true, label: "1: code"}
      Kind__c: {type: picklist, values: ["01", "true"], valueLabels: {"01": "1", "true": Real}, default: "01", restricted: true}
      Day__c: {type: date, defaultFormula: TODAY()}
      Done__c: {type: checkbox, default: true}
      Story__c: {type: longText, length: 4000}
      Shown__c: {type: text, formula: "Account__r.Name & '!'"}
events: {Left__e: {fields: {Km__c: number}}}`,
  });
  const names = ['Account', 'Quote', 'Trip__c', 'Left__e'];
  const describe = (org) => Promise.all(names.map(async (name) => (await org.rest('GET', `/sobjects/${name}/describe`)).body));
  const [account, ...others] = await describe(source);
  const cwd = scratch(t, { 'account.json': JSON.stringify({ status: 0, result: account }, null, 2), 'rest.json': JSON.stringify(others), 'empty.yaml': '{}', 'event.json': '{}' });
  const { status, stdout, stderr } = await orgsim(['import', 'account.json', 'rest.json', '--org', 'empty.yaml'], { cwd });
  assert.equal(status, 0, stderr);
  assert.deepEqual(await describe(await open(t, { 'org.yaml': stdout })), [account, ...others]);
  assert.match((await orgsim(['import', 'account.json', 'event.json'], { cwd })).stderr, /event\.json holds no describe reply/);
});

test("a report's footer, n/a, named months, serial dates and other encodings are read", async (t) => {
  const footer = '\n\n"All Contacts"\n"Copyright (c) 2000-2026 salesforce.com, inc. All rights reserved."\n"Generated By: A. Berg"\n"Elbtal"\n';
  const days = ['31 Jan 2026', '"January 31st, 2026"', '31-JAN-2026', '"Sat, 31 Jan 2026"', '46053', '46053.75', '20260131'];
  const text = `Last Name,Birthdate,Account,Title\n${days.map((day) => `Müller,${day},Elbtal,n/a\n`).join('')}`;
  const org = await open(t, {
    'org.yaml': `records: {Account: [{Name: Elbtal}]}
recordFiles: [Contact.csv, {file: Contact.1.csv, encoding: windows-1252}, {file: Contact.2.csv, encoding: utf-16}, Lead.csv]`,
    'Contact.csv': text + footer,
    'Contact.1.csv': Buffer.from(`${text},,,\nAll Contacts,,,\nConfidential Information - Do Not Distribute,,,\n`, 'latin1'),
    'Contact.2.csv': Buffer.from(`\uFEFF${text}`, 'utf16le'),
    'Lead.csv': 'LastName,Company,AnnualRevenue,Email,EmailBouncedDate\nA,B,N/A,n/a,46053.75\n\nC,D,,,31 Jan 2026 6:00 PM\n',
  });
  assert.deepEqual(await org.rows('SELECT LastName, Birthdate, Account.Name, Title FROM Contact'), Array(3 * days.length).fill(['Müller', '2026-01-31', 'Elbtal', 'n/a']));
  assert.deepEqual(await org.rows('SELECT AnnualRevenue, Email, EmailBouncedDate FROM Lead'), Array(2).fill([null, null, '2026-01-31T18:00:00.000+0000']));
  assert.match(await org.warnings(), /Contact\.csv:11: from here on is a report's footer/);
});

test('a record that stands alone above a footer is kept, and children may be loaded before the parent that sums them up', async (t) => {
  const org = await open(t, {
    'org.yaml': 'recordFiles: [Account.csv, Opportunity.csv, Campaign.csv]',
    'Account.csv': 'Name,Phone\nA,1\n\nB,\n\nAll Accounts\nConfidential Information - Do Not Distribute\n',
    'Opportunity.csv': 'Name,StageName,CloseDate,Amount,CampaignId\nYard,Won,2026-01-01,5,701Pc0000000001\n',
    'Campaign.csv': 'Id,Name,AmountAllOpportunities\n701Pc0000000001,Spring,99\n',
  });
  assert.deepEqual(await org.rows('SELECT Name FROM Account'), [['A'], ['B']]);
  assert.deepEqual(await org.rows('SELECT AmountAllOpportunities FROM Campaign'), [[5]]);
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
    'Open deals\n\nName\tAmount\tclose_date\tStageName\tSyncedQuoteId\r Müller \t$1,234.50\t1/31/2026\tWon',
  ];
  const org = await open(t, {
    'org.yaml': `recordFiles: [${forms.map((_, i) => `Opportunity.${i}.csv`)}]`,
    ...Object.fromEntries(forms.map((text, i) => [`Opportunity.${i}.csv`, text])),
  });
  const rows = await org.rows('SELECT Name, Amount, CloseDate FROM Opportunity');
  assert.deepEqual(rows, Array(forms.length).fill(['Müller', 1234.5, '2026-01-31']));
  await until(() => org.child.err.includes('Opportunity.SyncedQuoteId is not loaded'), 'the warning', 10_000);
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
    [csv('Name,Phone\nA,1\nConfidential Information - Do Not Distribute,\n'), /Account\.csv:3:1: this looks like a report's footer/],
    [csv(Buffer.from('Name\nM\xFCller\n', 'latin1')), /Account\.csv:2:2: not UTF-8.*encoding: windows-1252/],
    [csv('Name,Parent\nA,Nobody\n'), /Account\.csv:2:3: .*Nobody not found/],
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
