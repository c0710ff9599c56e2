// The Streaming API through unmodified clients: jsforce (on Faye) and CometD's own.
import assert from 'node:assert/strict';
import test from 'node:test';
import { CometD } from 'cometd';
import { adapt } from 'cometd-nodejs-client';
import jsforce from 'jsforce';
import { AuthFailure, Replay } from 'jsforce/lib/api/streaming/extension.js';
import { serve, until } from './support.js';

const connect = async (org) =>
  new jsforce.Connection({ instanceUrl: org.loginUrl, accessToken: await org.token(), version: '62.0' });

/** Subscribes through jsforce, and gives the list that its events go into. */
async function listen(t, connection, channel, ...extensions) {
  const client = connection.streaming.createClient(extensions);
  const events = [];
  // Faye must not be left retrying against an org that has gone.
  t.after(() => client._dispatcher.close());
  events.stop = () => client.disconnect();
  await client.subscribe(channel, (event) => events.push(event));
  return events;
}

test('jsforce makes a PushTopic, hears of writes, and replays from a position', async (t) => {
  const org = await serve(t);
  const connection = await connect(org);
  const topic = { Name: 'Energy', Query: "SELECT Id, Name, CreatedDate FROM Account WHERE Industry = 'Energy'" };
  await connection.sobject('PushTopic').create({ ...topic, ApiVersion: 62 });
  const live = await listen(t, connection, '/topic/Energy');
  await connection.sobject('Account').create([
    { Name: 'Wind', Industry: 'Energy' },
    { Name: 'Bank', Industry: 'Banking' },
    { Name: 'Sonne ☀', Industry: 'energy' },
  ]);
  await until(() => live.length === 2);
  assert.deepEqual(live.map(({ sobject }) => sobject.Name), ['Wind', 'Sonne ☀']);
  assert.match(live[0].sobject.CreatedDate, /\.000Z$/);

  const all = await listen(t, connection, '/topic/Energy', new Replay('/topic/Energy', -2));
  const rest = await listen(t, connection, '/topic/Energy', new Replay('/topic/Energy', live[0].event.replayId));
  await until(() => all.length === 2 && rest.length === 1);
  assert.deepEqual([...all, ...rest], [...live, live[1]]);
  await Promise.all([live, all, rest].map((events) => events.stop()));
});

test('jsforce pushes to a generic channel, and gets platform and change events', async (t) => {
  const org = await serve(t);
  const connection = await connect(org);
  const notes = await listen(t, connection, '/u/notes');
  const orders = await listen(t, connection, '/event/Order__e');
  const changes = await listen(t, connection, '/data/AccountChangeEvent');
  const { user_id: me } = await connection.identity();
  const stranger = '005000000000099AAA';

  const results = await connection.streaming.channel('/u/notes').push([
    { payload: 'not for me', userIds: [stranger] },
    { payload: 'for all', userIds: [] },
    { payload: 'for me', userIds: [me] },
  ]);
  assert.deepEqual(results, [
    { fanoutCount: 0, userOnlineStatus: { [stranger]: false } },
    { fanoutCount: -1, userOnlineStatus: {} },
    { fanoutCount: 1, userOnlineStatus: { [me]: true } },
  ]);
  await connection.sobject('Order__e').create({ Ref__c: 'A-1', Qty__c: 2 });
  const { id } = await connection.sobject('Account').create({ Name: 'Elbtal' });

  await until(() => notes.length === 2 && orders.length && changes.length);
  assert.deepEqual(notes.map(({ payload }) => payload), ['for all', 'for me']);
  assert.deepEqual([orders[0].payload.Ref__c, orders[0].payload.Qty__c], ['A-1', 2]);
  assert.deepEqual(changes[0].payload.ChangeEventHeader.recordIds, [id]);
  await Promise.all([notes, orders, changes].map((events) => events.stop()));
});

test('jsforce resumes after "Unknown client", and is told when its token is revoked', async (t) => {
  const org = await serve(t);
  const failures = [];
  const onFailure = new AuthFailure((message) => failures.push(message.error));
  const notes = await listen(t, await connect(org), '/u/notes', new Replay('/u/notes', -1), onFailure);
  await org.steps({ publish: { channel: '/u/notes', payload: 'before' } });
  await until(() => notes.length === 1);
  await org.steps({ expire: 'cometd-clients' }, { publish: { channel: '/u/notes', payload: 'in the gap' } });
  await until(() => notes.length === 2);
  assert.equal(notes[1].payload, 'in the gap');

  await org.steps({ expire: 'sessions' });
  await until(() => failures.includes('401::Authentication invalid'));
});

test("CometD's own client handshakes, replays, unsubscribes and disconnects", async (t) => {
  const org = await serve(t);
  adapt();
  const cometd = new CometD();
  cometd.unregisterTransport('websocket');
  cometd.configure({ url: `${org.loginUrl}/cometd/62.0`, requestHeaders: { Authorization: `Bearer ${await org.token()}` } });
  const call = (method, ...args) => new Promise((resolve) => cometd[method](...args, resolve));
  await org.steps({ publish: { channel: '/event/Order__e', fields: { Ref__c: 'A-${n}' }, count: 300 } });

  assert.equal((await call('handshake')).ext.replay, true);
  const refs = [];
  const hear = ({ data }) => refs.push(data.payload.Ref__c);
  const refused = await call('subscribe', '/event/Missing__e', hear);
  assert.match(refused.error, /^400::The channel you requested to subscribe to does not exist/);
  const subscription = cometd.subscribe('/event/Order__e', hear, { ext: { replay: { '/event/Order__e': -2 } } });
  await until(() => refs.length === 300);
  assert.deepEqual(refs, Array.from({ length: 300 }, (_, i) => `A-${i + 1}`));

  assert.equal((await call('unsubscribe', subscription)).successful, true);
  assert.equal((await call('disconnect')).successful, true);
  assert.deepEqual((await org.journal('unsubscribed')).map(({ reason }) => reason), ['unsubscribe']);
});
