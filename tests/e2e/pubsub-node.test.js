// The npm package salesforce-pubsub-api-client, unmodified and over TLS, with changes made through jsforce.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import test from 'node:test';
import jsforce from 'jsforce';
import PubSubApiClient from 'salesforce-pubsub-api-client';
import { serve, until } from './support.js';

const MANAGED = 'AccountChangesToCustomerMaster';
const quiet = { debug() {}, info() {}, warn() {}, error() {} };

async function connect(t) {
  const org = await serve(t);
  const client = new PubSubApiClient(
    {
      authType: 'oauth-client-credentials',
      loginUrl: org.loginUrl,
      clientId: org.clientId,
      clientSecret: org.clientSecret,
      pubSubEndpoint: org.pubsubTlsEndpoint,
      rejectUnauthorizedSsl: false,
    },
    quiet,
  );
  await client.connect();
  const salesforce = new jsforce.Connection({ instanceUrl: org.loginUrl, accessToken: await org.token(), version: '62.0' });
  return { org, client, salesforce };
}

// Gathers what a stream's callback is told. Stopping the org ends the stream, and with it the client.
function inbox(client) {
  const heard = [];
  const callback = (info, type, data) => {
    heard.push({ info, type, data });
    if (type === 'grpcStatus') setImmediate(() => client.close());
  };
  const all = (type) => heard.filter((item) => item.type === type);
  callback.take = async (type, count) => {
    await until(() => all(type).length >= count || all('error').length, `${count} of ${type}`);
    if (type !== 'error') assert.deepEqual(all('error'), []);
    return all(type);
  };
  callback.events = async (count) =>
    (await callback.take('event', count)).map(({ data }) => data).sort((a, b) => a.replayId - b.replayId);
  return callback;
}

test('changes made through jsforce arrive decoded', async (t) => {
  const { org, client, salesforce } = await connect(t);
  const heard = inbox(client);
  client.subscribe('/data/AccountChangeEvent', heard);
  await org.steps({ until: { subscribed: '/data/AccountChangeEvent' } });

  const accounts = salesforce.sobject('Account');
  const { id } = await accounts.create({ Name: 'Elbtal Baustoffhandel', Phone: '+49-30-555-0100', AnnualRevenue: 19.99 });
  await accounts.update({ Id: id, Phone: null, BillingCity: 'Dresden', NumberOfEmployees: 12 });
  await accounts.destroy(id);

  const [created, updated, deleted] = (await heard.events(3)).map((event) => event.payload);
  assert.equal(created.ChangeEventHeader.changeType, 'CREATE');
  assert.deepEqual(created.ChangeEventHeader.recordIds, [id]);
  assert.equal(created.ChangeEventHeader.changeOrigin, 'com/salesforce/api/rest/62.0');
  assert.equal(created.Name, 'Elbtal Baustoffhandel');
  assert.equal(created.AnnualRevenue, 19.99);

  const header = updated.ChangeEventHeader;
  assert.deepEqual(header.changedFields, ['Phone', 'NumberOfEmployees', 'LastModifiedDate', 'BillingAddress.City']);
  assert.deepEqual(header.nulledFields, ['Phone']);
  assert.equal(updated.BillingAddress.City, 'Dresden');
  assert.equal(updated.NumberOfEmployees, 12);
  assert.equal(updated.Name, null);
  assert.equal(header.commitTimestamp, updated.LastModifiedDate);
  assert.ok(BigInt(header.commitNumber) > BigInt(created.ChangeEventHeader.commitNumber));
  assert.equal(deleted.ChangeEventHeader.changeType, 'DELETE');
});

test('a managed subscription delivers a change, and keeps the commit', async (t) => {
  const { org, client, salesforce } = await connect(t);
  const heard = inbox(client);
  await client.subscribeWithManagedSubscription(MANAGED, heard, 10);
  await org.steps({ until: { subscribed: MANAGED } });
  await salesforce.sobject('Account').create({ Name: 'Elbtal Baustoffhandel' });

  const [{ info, data }] = await heard.take('event', 1);
  assert.equal(data.payload.Name, 'Elbtal Baustoffhandel');
  client.commitReplayId(info.subscriptionId, data.replayId);
  await heard.take('grpcKeepAlive', 1); // what this client takes the answer for
  const [commit] = await org.journal('committed');
  assert.deepEqual([commit.managed, commit.replayId], [MANAGED, String(data.replayId)]);
});

test('events published by gRPC and by REST replay from the middle', async (t) => {
  const { client, salesforce } = await connect(t);
  const order = (ref) => ({ CreatedDate: Date.now(), CreatedById: '005000000000001AAA', Ref__c: { string: ref }, Qty__c: null });
  const first = await client.publish('/event/Order__e', order('first'), 'my-key');
  assert.equal(first.correlationKey, 'my-key');

  const answers = inbox(client);
  const refs = Array.from({ length: 150 }, (_, i) => `batch ${i}`);
  await client.publishBatch('/event/Order__e', refs.map((ref) => ({ payload: order(ref) })), answers);
  assert.equal((await answers.take('publishResponse', 1))[0].data.results.length, refs.length);
  const saved = await salesforce.sobject('Order__e').create({ Ref__c: 'rest', Qty__c: 2 });

  const heard = inbox(client);
  client.subscribeFromReplayId('/event/Order__e', heard, null, first.replayId);
  const events = await heard.events(refs.length + 1);
  assert.deepEqual(events.map((event) => event.payload.Ref__c), [...refs, 'rest']);
  assert.equal(events.at(-1).id, saved.errors[0].message);
});

test('a channel set up through the Tooling API filters and enriches', async (t) => {
  const { client, salesforce } = await connect(t);
  await salesforce.tooling.create('PlatformEventChannel', { FullName: 'Banks__chn', Metadata: { channelType: 'data', label: 'Banks' } });
  await salesforce.tooling.create('PlatformEventChannelMember', {
    FullName: 'Banks_chn_AccountChangeEvent',
    Metadata: {
      eventChannel: 'Banks__chn',
      selectedEntity: 'AccountChangeEvent',
      enrichedFields: [{ name: 'AccountNumber' }],
      filterExpression: "Industry = 'banking'",
    },
  });
  const accounts = salesforce.sobject('Account');
  await accounts.create({ Name: 'Mill', Industry: 'Agriculture' });
  const { id } = await accounts.create({ Name: 'Bank', Industry: 'Banking', AccountNumber: '4711' });
  await accounts.update({ Id: id, Phone: '030 1' });

  const heard = inbox(client);
  client.subscribeFromEarliestEvent('/data/Banks__chn', heard);
  const [created, updated] = (await heard.events(2)).map((event) => event.payload);
  assert.equal(created.Name, 'Bank');
  assert.deepEqual([updated.AccountNumber, updated.Industry], ['4711', 'Banking']);
  assert.deepEqual(updated.ChangeEventHeader.changedFields, ['Phone', 'LastModifiedDate']);
});

test('a small edit to a long text arrives as a diff', async (t) => {
  const { client, salesforce } = await connect(t);
  const before = Array.from({ length: 60 }, (_, i) => `Clause ${i + 1} of the supply agreement`).join('\r\n');
  const after = before.replace('Clause 2 ', 'Article 2 ');
  const { id } = await salesforce.sobject('Account').create({ Name: 'Elbtal', Description: before });
  await salesforce.sobject('Account').update({ Id: id, Description: after });

  const heard = inbox(client);
  client.subscribeFromEarliestEvent('/data/ChangeEvents', heard);
  const { payload } = (await heard.events(2))[1];
  assert.deepEqual(payload.ChangeEventHeader.diffFields, ['Description']);
  assert.equal(
    payload.Description,
    `--- \n+++ ${createHash('sha256').update(after).digest('hex')}\n@@ -2,1 +2,1 @@\n` +
      '-Clause 2 of the supply agreement\n+Article 2 of the supply agreement',
  );
});
