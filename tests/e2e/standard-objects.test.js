// The standard objects beyond the first five, and polymorphic lookups.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import jsforce from 'jsforce';

import { open } from './own-org-support.js';
import { scratch } from './support.js';

const ORG = { 'org.yaml': 'extends: default\nobjects: {Trip__c: {}}' };
const connect = async (org) => new jsforce.Connection({ instanceUrl: org.loginUrl, accessToken: await org.token(), version: '62.0' });

test('every field of every object can be described and queried, and every change event has a schema', async (t) => {
  const org = await open(t, ORG);
  const connection = await connect(org);
  const { sobjects } = await connection.describeGlobal();
  assert.ok(sobjects.length > 45);
  for (const { name } of sobjects.filter((object) => object.queryable)) {
    const { fields, childRelationships } = await connection.describe(name);
    const children = childRelationships.map((child) => child.relationshipName).filter(Boolean);
    assert.equal(new Set(children).size, children.length, `${name} has two children of one name`);
    await connection.query(`SELECT ${fields.map((field) => field.name)} FROM ${name}`);
  }
  const captured = sobjects.filter((object) => object.triggerable && object.queryable).map((object) => object.name);
  await org.steps({ define: { changeDataCapture: captured } });
  for (const name of captured) {
    const reply = await org.rest('GET', `/sobjects/${name.replace(/(?<=__)c$|$/, 'ChangeEvent')}/eventSchema`);
    assert.equal(reply.status, 200, name);
  }
  assert.deepEqual(await org.rows('SELECT Profile.Name, Profile.UserLicense.Name FROM User'), [['System Administrator', 'Salesforce']]);
});

test("an activity's lookups are polymorphic", async (t) => {
  const org = await open(t, ORG);
  const account = await org.create('Account', { Name: 'Elbtal' });
  const contact = await org.create('Contact', { LastName: 'Berg', Email: 'berg@example.com', AccountId: account });
  const lead = await org.create('Lead', { LastName: 'Ost', Company: 'Ost AG', Email: 'ost@example.com' });
  const trip = await org.create('Trip__c', { Name: 'Kiel', OwnerId: await org.create('Group', { Name: 'Desk', Type: 'Queue' }) });
  await org.create('Task', { Subject: 'a', WhoId: contact, Status: 'Completed' });
  await org.create('Task', { Subject: 'b', Who: { attributes: { type: 'Lead' }, Email: 'ost@example.com' } });
  await org.create('Task', { Subject: 'c', WhatId: trip });
  assert.deepEqual(await org.rows('SELECT Who.Type, Who.Name, What.Name, AccountId, IsClosed FROM Task ORDER BY Subject'), [
    ['Contact', 'Berg', null, account, true],
    ['Lead', 'Ost', null, null, false],
    [null, 'Kiel', null, false],
  ]);
  assert.deepEqual(await org.rows("SELECT Subject FROM Task WHERE Who.Type = 'lead' OR What.Type = 'Trip__c' ORDER BY Subject"), [['b'], ['c']]);
  assert.deepEqual(await org.rows('SELECT Subject FROM Task WHERE WhatId IN (SELECT Id FROM Trip__c)'), [['c']]);
  assert.deepEqual(await org.rows('SELECT Owner.Type, Owner.Name FROM Trip__c'), [['Queue', 'Desk']]);
  assert.equal((await org.rest('GET', `/sobjects/Trip__c/${trip}/Tasks`)).body.totalSize, 1);
  assert.equal((await org.refusal('POST', 'Task', { WhoId: account })).errorCode, 'MALFORMED_ID');
  assert.equal((await org.refusal('POST', 'Task', { WhoId: lead, WhatId: account })).errorCode, 'FIELD_INTEGRITY_EXCEPTION');
  const what = (await (await connect(org)).describe('Task')).fields.find((field) => field.name === 'WhatId');
  assert.ok(what.polymorphicForeignKey && what.referenceTo.includes('Trip__c') && what.referenceTo.includes('Account'));

  await org.steps({ delete: { record: lead } }, { delete: { record: trip } });
  assert.deepEqual(await org.rows('SELECT Subject FROM Task'), [['a']]);
});

test("an event's start, end and duration follow from each other", async (t) => {
  const org = await open(t, ORG);
  const at = (time) => `2026-03-02T${time}:00.000+0000`;
  const times = async (id) => (await org.rows(`SELECT StartDateTime, EndDateTime, DurationInMinutes, ActivityDate FROM Event WHERE Id = '${id}'`))[0];
  const id = await org.create('Event', { ActivityDateTime: at('09:00'), DurationInMinutes: 50 });
  assert.deepEqual(await times(id), [at('09:00'), at('09:50'), 50, '2026-03-02']);
  await org.rest('PATCH', `/sobjects/Event/${id}`, { EndDateTime: at('11:00') });
  await org.rest('PATCH', `/sobjects/Event/${id}`, { ActivityDateTime: at('10:00') });
  assert.deepEqual(await times(id), [at('10:00'), at('12:00'), 120, '2026-03-02']);
  assert.deepEqual(await times(await org.create('Event', { IsAllDayEvent: true, ActivityDate: '2026-03-02' })), [at('00:00'), at('00:00'), 1440, '2026-03-02']);
  assert.match((await org.rest('POST', '/sobjects/Event', { StartDateTime: at('09:00') })).text, /missing: \[DurationInMinutes\].*REQUIRED_FIELD_MISSING/);
});

test('products give an opportunity its amount and an order its total, and campaigns count', async (t) => {
  const org = await open(t, ORG);
  const [[Pricebook2Id]] = await org.rows('SELECT Id FROM Pricebook2 WHERE IsStandard = true');
  const PricebookEntryId = await org.create('PricebookEntry', { Pricebook2Id, UnitPrice: 10, Product2Id: await org.create('Product2', { Name: 'Sand' }) });
  const CampaignId = await org.create('Campaign', { Name: 'Spring' });
  const OpportunityId = await org.create('Opportunity', { Name: 'Yard', StageName: 'Closed Won', CloseDate: '2026-05-01', Amount: 999, CampaignId });
  const item = await org.create('OpportunityLineItem', { OpportunityId, PricebookEntryId, Quantity: 3, UnitPrice: 8 });
  await org.create('OpportunityLineItem', { OpportunityId, PricebookEntryId, Quantity: 2, TotalPrice: 10 });
  await org.rest('PATCH', `/sobjects/OpportunityLineItem/${item}`, { Quantity: 4 });
  await org.rest('PATCH', `/sobjects/Opportunity/${OpportunityId}`, { Amount: 1 });
  assert.deepEqual(await org.rows('SELECT Name, UnitPrice, TotalPrice, ListPrice FROM OpportunityLineItem'), [['Yard Sand', 8, 32, 10], ['Yard Sand', 5, 10, 10]]);
  assert.deepEqual(await org.rows('SELECT Amount, HasOpportunityLineItem, Fiscal, Campaign.AmountWonOpportunities FROM Opportunity'), [[42, true, '2026 2', 42]]);
  assert.equal((await org.refusal('PATCH', `OpportunityLineItem/${item}`, { OpportunityId })).errorCode, 'INVALID_FIELD_FOR_INSERT_UPDATE');

  const AccountId = await org.create('Account', { Name: 'Elbtal' });
  const ContractId = await org.create('Contract', { AccountId, StartDate: '2026-01-01', ContractTerm: 12 });
  const OrderId = await org.create('Order', { ContractId, EffectiveDate: '2026-01-01', Status: 'Draft' });
  await org.create('OrderItem', { OrderId, PricebookEntryId, Quantity: 2, UnitPrice: 7 });
  assert.deepEqual(await org.rows('SELECT TotalAmount, AccountId, Contract.EndDate FROM Order'), [[14, AccountId, '2026-12-31']]);

  await org.create('CampaignMember', { CampaignId, Status: 'Responded', ContactId: await org.create('Contact', { LastName: 'Berg', AccountId }) });
  assert.deepEqual(await org.rows('SELECT Name, CompanyOrAccount, Campaign.NumberOfResponses FROM CampaignMember'), [['Berg', 'Elbtal', 1]]);
});

test('a file is stored, linked and read back', async (t) => {
  const org = await open(t, ORG);
  const connection = await connect(org);
  const bytes = Buffer.from([0, 255, 10, 200]);
  const ParentId = await org.create('Account', { Name: 'Elbtal' });
  const attachment = await org.create('Attachment', { ParentId, Name: 'a.bin', Body: bytes.toString('base64') });
  assert.deepEqual(Buffer.concat(await connection.sobject('Attachment').record(attachment).blob('Body').toArray()), bytes);
  assert.deepEqual(await org.rows('SELECT BodyLength, Body FROM Attachment'), [[4, `/services/data/v66.0/sobjects/Attachment/${attachment}/Body`]]);
  await org.create('Attachment', { ParentId, Name: 'empty.txt', Body: '' });
  assert.deepEqual(await org.rows("SELECT BodyLength FROM Attachment WHERE Name = 'empty.txt'"), [[0]]);
  assert.equal((await org.refusal('POST', 'Attachment', { ParentId, Name: 'none.txt' })).errorCode, 'REQUIRED_FIELD_MISSING');

  await org.create('ContentVersion', { PathOnClient: 'offer.pdf', VersionData: 'AAAA', FirstPublishLocationId: ParentId });
  const [[ContentDocumentId]] = await org.rows(`SELECT ContentDocumentId FROM ContentDocumentLink WHERE LinkedEntityId = '${ParentId}'`);
  await org.create('ContentVersion', { ContentDocumentId, PathOnClient: 'offer.txt', VersionData: 'AAAAAAAA' });
  assert.deepEqual(await org.rows('SELECT VersionNumber, IsLatest, FileType FROM ContentVersion'), [['1', false, 'PDF'], ['2', true, 'TEXT']]);
  assert.deepEqual(await org.rows('SELECT ContentSize FROM ContentDocument'), [[6]]);
  await org.steps({ delete: { record: ContentDocumentId } });
  assert.deepEqual(await org.rows('SELECT Id FROM ContentVersion'), []);
});

test('a record without a recycle bin goes for good, and its ID is not given out again', async (t) => {
  const data = ['--data', scratch(t)];
  const before = await open(t, ORG, data);
  const GroupId = await before.create('Group', { Name: 'Desk' });
  const [[UserOrGroupId]] = await before.rows('SELECT Id FROM User');
  await before.create('GroupMember', { GroupId, UserOrGroupId });
  await before.rows('SELECT Id FROM Profile');
  await before.steps({ transaction: { commitAfter: '1m', steps: [{ delete: { record: GroupId } }] } }, { advance: '2m' });
  before.child.kill();
  await before.child.done;
  const org = await open(t, ORG, data);
  assert.deepEqual(await org.rows('SELECT Id FROM GroupMember'), []);
  assert.notEqual(await org.create('Group', { Name: 'Desk' }), GroupId);
  assert.deepEqual(await org.rows('SELECT COUNT(Id) FROM Profile'), [[5]]);
});

test('an org file may describe a standard object or field itself', async (t) => {
  const org = await open(t, {
    'org.yaml': `objects:
  Task: {keyPrefix: 00T, fields: {Status: {type: number, standard: true}}}
  Case: {fields: {ContactEmail: {type: text, standard: true}}}
  Account: {recordTypes: {Shop: {default: true}, Old: {active: false, id: 012Pc0000000001}}}
recordFiles: [Opportunity.csv]`,
    'Opportunity.csv': 'Name,StageName,CloseDate,CampaignId\nYard,Won,2026-01-01,701Pc0000000001\n',
  });
  await org.create('Task', { Name: 'mine', Status: 3 });
  await org.create('Case', { ContactEmail: 'typed' });
  await org.create('Account', { Name: 'Elbtal' });
  assert.deepEqual(await org.rows('SELECT Name, Status FROM Task'), [['mine', 3]]);
  assert.deepEqual(await org.rows('SELECT ContactEmail FROM Case'), [['typed']]);
  assert.deepEqual(await org.rows('SELECT CampaignId FROM Opportunity'), [['701Pc0000000001IAA']]);
  assert.deepEqual(await org.rows('SELECT RecordType.DeveloperName, RecordType.SobjectType FROM Account'), [['Shop', 'Account']]);
  assert.equal((await org.refusal('POST', 'Account', { Name: 'B', RecordTypeId: '012Pc0000000001' })).errorCode, 'INVALID_CROSS_REFERENCE_KEY');
});

test('LastActivityDate, HasOpenActivity and HasOverdueTask follow activities and the calendar', async (t) => {
  const org = await open(t, {
    'org.yaml': `objects: {Contact: {fields: {Seen__c: {type: date, formula: Account.LastActivityDate + 1}}}}
records: {Account: [{Name: Loaded, LastActivityDate: 2020-05-05}]}`,
  });
  const AccountId = await org.create('Account', { Name: 'Elbtal' });
  const WhoId = await org.create('Contact', { LastName: 'Berg', AccountId });
  const WhatId = await org.create('Opportunity', { Name: 'Yard', StageName: 'Prospecting', CloseDate: '2026-05-01', AccountId });
  const sale = async () => (await org.rows('SELECT LastActivityDate, HasOpenActivity, HasOverdueTask FROM Opportunity'))[0];
  const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
  const [due, meeting] = [inDays(3), inDays(9)];
  assert.deepEqual(await sale(), [null, false, false]);
  const task = await org.create('Task', { WhatId, ActivityDate: due });
  assert.deepEqual(await sale(), [null, true, false]);
  await org.steps({ define: { timeouts: { session: '30d' } } }, { advance: '5d' });
  assert.deepEqual(await sale(), [null, true, true]);
  await org.steps({ update: { record: task, fields: { Status: 'Completed' } } });
  assert.deepEqual(await sale(), [due, false, false]);
  const event = await org.create('Event', { WhatId, IsAllDayEvent: true, ActivityDate: meeting });
  assert.deepEqual(await sale(), [meeting, true, false]);
  assert.deepEqual(await org.rows('SELECT LastActivityDate, FiscalYear, COUNT(Id) FROM Opportunity GROUP BY LastActivityDate, FiscalYear'), [[meeting, 2026, 1]]);
  await org.steps({ advance: '6d' });
  assert.deepEqual(await sale(), [meeting, false, false]);

  // This many tasks get an index, which is made while the query runs.
  await org.steps({ delete: { record: event } }, { create: { object: 'Task', count: 40, fields: { WhoId, Status: 'Completed', ActivityDate: '2021-01-31' } } });
  assert.deepEqual(await org.rows('SELECT Name, LastActivityDate FROM Account WHERE LastActivityDate > 2020-01-01 ORDER BY LastActivityDate'), [['Loaded', '2020-05-05'], ['Elbtal', due]]);
  await org.steps({ delete: { record: task } });
  const { LastActivityDate, Seen__c } = (await org.rest('GET', `/sobjects/Contact/${WhoId}`)).body;
  assert.deepEqual([LastActivityDate, Seen__c], ['2021-01-31', '2021-02-01']);
});

test("a product has one price in a book, a person joins a campaign once, and a case gets its contact's account", async (t) => {
  const org = await open(t, ORG);
  const [[Pricebook2Id]] = await org.rows('SELECT Id FROM Pricebook2');
  const price = { Pricebook2Id, UnitPrice: 10, Product2Id: await org.create('Product2', { Name: 'Sand' }) };
  await org.create('PricebookEntry', price);
  await org.create('PricebookEntry', { ...price, Pricebook2Id: await org.create('Pricebook2', { Name: 'Trade' }) });
  assert.equal((await org.refusal('POST', 'PricebookEntry', price)).errorCode, 'FIELD_INTEGRITY_EXCEPTION');

  const AccountId = await org.create('Account', { Name: 'Elbtal' });
  const ContactId = await org.create('Contact', { LastName: 'Berg', AccountId });
  const CampaignId = await org.create('Campaign', { Name: 'Spring' });
  for (const person of [{ ContactId }, { LeadId: await org.create('Lead', { LastName: 'Ost', Company: 'Ost AG' }) }]) {
    const record = await org.create('CampaignMember', { CampaignId, ...person });
    assert.equal((await org.refusal('POST', 'CampaignMember', { CampaignId, ...person })).errorCode, 'DUPLICATE_VALUE');
    await org.steps({ delete: { record } });
    await org.create('CampaignMember', { CampaignId, ...person });
  }
  await org.create('Case', { ContactId });
  assert.deepEqual(await org.rows('SELECT AccountId FROM Case'), [[AccountId]]);
  assert.equal((await org.rest('GET', '/query?q=SELECT+Id+FROM+OpportunityStage')).status, 501);
});

test('an undeleted record does not point to a parent that was deleted after it, until that returns too', async (t) => {
  const org = await open(t, ORG);
  const ParentId = await org.create('Account', { Name: 'Group' });
  const child = await org.create('Account', { Name: 'Branch', ParentId });
  await org.steps({ delete: { record: child } }, { delete: { record: ParentId } }, { undelete: { record: child } });
  assert.deepEqual(await org.rows('SELECT ParentId FROM Account'), [[null]]);
  await org.steps({ undelete: { record: ParentId } });
  assert.deepEqual(await org.rows('SELECT ParentId FROM Account'), [[null], [ParentId]]);
});

test("an opportunity's forecast category follows its stage, or the name that is given", async (t) => {
  const org = await open(t, ORG);
  const id = await org.create('Opportunity', { Name: 'Yard', StageName: 'Prospecting', CloseDate: '2026-05-01', ForecastCategoryName: 'Commit' });
  for (const [fields, category] of [[{}, 'Forecast'], [{ ForecastCategoryName: 'Best Case' }, 'BestCase'], [{ StageName: 'Closed Lost' }, 'Omitted']]) {
    await org.rest('PATCH', `/sobjects/Opportunity/${id}`, fields);
    assert.deepEqual(await org.rows('SELECT ForecastCategory FROM Opportunity'), [[category]]);
  }
});
