// The Tooling API's event setup, and the REST resources for events.
import assert from 'node:assert/strict';
import test from 'node:test';
import jsforce from 'jsforce';
import { serve } from './support.js';

const MANAGED = 'ManagedEventSubscription';
const MEMBER = 'PlatformEventChannelMember';
const orders = (Metadata) => ({ FullName: 'Orders', Metadata: { label: 'All orders', topicName: '/event/Order__e', ...Metadata } });

async function connect(t) {
  const org = await serve(t);
  const { tooling } = new jsforce.Connection({ instanceUrl: org.loginUrl, accessToken: await org.token(), version: '62.0' });
  return { org, tooling };
}

test('a managed subscription is created, read back, stopped and deleted', async (t) => {
  const { tooling } = await connect(t);
  const { id } = await tooling.create(MANAGED, orders({ errorRecoveryReplay: 'EARLIEST' }));
  assert.match(id, /^18x\w{15}$/);
  await tooling.update(MANAGED, { Id: id, Metadata: { state: 'STOP' } });

  const { MasterLabel, Metadata } = await tooling.retrieve(MANAGED, id.slice(0, 15));
  assert.equal(MasterLabel, 'All orders');
  assert.deepEqual([Metadata.state, Metadata.defaultReplay, Metadata.errorRecoveryReplay], ['STOP', 'LATEST', 'EARLIEST']);
  assert.deepEqual((await tooling.sobject(MANAGED).findOne({ DeveloperName: 'Orders' })).Metadata, Metadata);
  const names = async () =>
    (await tooling.query(`SELECT developername FROM ${MANAGED} ORDER BY DeveloperName DESC`)).records.map((row) => row.DeveloperName);
  assert.deepEqual(await names(), ['Orders', 'AccountChangesToCustomerMaster']);
  await assert.rejects(async () => tooling.query(`SELECT FullName FROM ${MANAGED}`), /no more than one row/);

  await tooling.destroy(MANAGED, id);
  assert.deepEqual(await names(), ['AccountChangesToCustomerMaster']);
  await assert.rejects(tooling.retrieve(MANAGED, id), { errorCode: 'NOT_FOUND' });
});

test('wrong setup is refused, and changes nothing', async (t) => {
  const { org, tooling } = await connect(t);
  const member = (Metadata) => ({ FullName: 'X', Metadata: { eventChannel: 'ChangeEvents', selectedEntity: 'LeadChangeEvent', ...Metadata } });
  for (const [type, body, complaint] of [
    [MANAGED, orders({ topicName: '/event/Other__e' }), /The topicName field is invalid/],
    [MANAGED, orders({ state: 'PAUSE' }), /only to RUN or STOP/],
    [MANAGED, orders({ defaultReplay: 'FIRST' }), /FIRST/],
    [MANAGED, orders({ replay: 'LATEST' }), /JSON_PARSER_ERROR/],
    [MANAGED, { ...orders(), FullName: 'Two__underscores' }, /single underscores/],
    [MANAGED, { ...orders(), FullName: 'accountchangestocustomermaster' }, /DUPLICATE_DEVELOPER_NAME/],
    [MANAGED, { FullName: 'Orders' }, /REQUIRED_FIELD_MISSING/],
    [MANAGED, '[', /JSON_PARSER_ERROR/],
    [MEMBER, member({ eventChannel: 'Other__chn' }), /Unable to find the specified channel/],
    [MEMBER, member({ selectedEntity: 'AccountChangeEvent' }), /already a member/],
    [MEMBER, member({ selectedEntity: 'Order__e' }), /cannot be a member/],
    [MEMBER, member({ enrichedFields: [{ name: 'Description' }] }), /cannot be enriched/],
    [MEMBER, member({ filterExpression: 'CreatedDate > TODAY' }), /literal dates/],
    [MEMBER, member({ filterExpression: "Colour = 'red'" }), /No such column 'Colour'/],
  ]) {
    const { status, text } = await org.rest('POST', `/tooling/sobjects/${type}`, body);
    assert.equal(status, 400, text);
    assert.match(text, complaint);
  }
  assert.equal((await tooling.query(`SELECT COUNT() FROM ${MANAGED}`)).totalSize, 1);
  assert.equal((await tooling.query(`SELECT COUNT() FROM ${MEMBER}`)).totalSize, 2);
});

test('members of the standard channel switch change events on and off', async (t) => {
  const { org, tooling } = await connect(t);
  const { id } = await tooling.create(MEMBER, {
    FullName: 'ChangeEvents_LeadChangeEvent',
    Metadata: { eventChannel: 'ChangeEvents', selectedEntity: 'LeadChangeEvent', enrichedFields: [{ name: 'Company' }] },
  });
  const enriched = await tooling.query(`SELECT Field FROM EnrichedField WHERE ChannelMemberId = '${id}'`);
  assert.deepEqual(enriched.records.map((row) => row.Field), ['Company']);
  const account = await tooling.query(`SELECT Id FROM ${MEMBER} WHERE SelectedEntity = 'AccountChangeEvent'`);
  await tooling.destroy(MEMBER, account.records[0].Id);

  await org.rest('POST', '/sobjects/Account', { Name: 'Elbtal' });
  await org.rest('POST', '/sobjects/Lead', { LastName: 'Purchasing', Company: 'Elbtal' });
  assert.deepEqual((await org.journal('published')).filter((entry) => entry.transactionKey).map((entry) => entry.topics), [
    ['/data/LeadChangeEvent', '/data/ChangeEvents'],
  ]);
});

test('an event is published over REST, and its schema read in both formats', async (t) => {
  const org = await serve(t);
  const { status, body } = await org.rest('POST', '/sobjects/Order__e', { Ref__c: 'A-1', Qty__c: 2 });
  assert.deepEqual([status, body.success, body.errors[0].statusCode], [201, true, 'OPERATION_ENQUEUED']);
  assert.match((await org.rest('POST', '/sobjects/Order__e', { Ref__c: 'x'.repeat(300) })).text, /STRING_TOO_LONG/);
  const [published, ...others] = await org.journal('published');
  assert.deepEqual([published.eventId, published.payload.Qty__c, others], [body.errors[0].message, 2, []]);

  const compact = (await org.rest('GET', '/sobjects/Order__e/eventSchema?payloadFormat=COMPACT')).body;
  assert.deepEqual(compact.fields[0], { name: 'CreatedDate', type: 'long', doc: 'CreatedDate:DateTime' });
  const expanded = (await org.rest('GET', `/event/eventSchema/${compact.uuid}`)).body;
  assert.equal(expanded.type, 'expanded-record');
  assert.equal(expanded.fields[0].type.fields[1].type.fields[0].type, 'string');
  assert.equal((await org.rest('GET', '/sobjects/AccountChangeEvent/eventSchema')).status, 200);
  assert.equal((await org.rest('GET', '/sobjects/Account/eventSchema')).status, 404);
  assert.equal((await org.rest('GET', '/sobjects/Order__e/eventSchema?payloadFormat=SHORT')).status, 400);
});
