// Bayeux on the wire, message by message, and the records behind PushTopics and generic channels.
import assert from 'node:assert/strict';
import test from 'node:test';
import { serve, until } from './support.js';

/** Handshakes by hand. Each message that is sent then carries the client ID and the cookies. */
async function handshake(org, { cookie = '', token, path = '/cometd/62.0' } = {}) {
  const headers = { Authorization: `OAuth ${token ?? (await org.token())}`, Cookie: cookie };
  const client = { headers };
  client.send = async (...messages) => {
    const body = JSON.stringify(messages.map((message) => ({ clientId: client.id, ...message })));
    const reply = await fetch(org.loginUrl + path, { method: 'POST', headers, body });
    assert.equal(reply.status, 200);
    headers.Cookie ||= reply.headers.get('set-cookie')?.match(/BAYEUX_BROWSER=\w+/)?.[0] ?? '';
    return reply.json();
  };
  client.connect = (more) => client.send({ channel: '/meta/connect', connectionType: 'long-polling', ...more });
  client.drain = async () => (await client.connect({ advice: { timeout: 0 } })).filter(({ data }) => data);
  client.subscribe = async (subscription, replay) =>
    (await client.send({ channel: '/meta/subscribe', subscription, ext: { replay } }))[0];
  /** Resolves, with the promise of the reply wrapped, once the org holds the poll. */
  client.poll = async () => {
    await client.drain();
    const before = (await org.journal('request')).length;
    const reply = client.connect();
    await until(async () => (await org.journal('request')).length > before);
    return { reply };
  };
  [client.greeting] = await client.send({ channel: '/meta/handshake', version: '1.0', id: 7 });
  client.id = client.greeting.clientId;
  return client;
}

const note = (payload, more) => ({ publish: { channel: '/u/notes', payload, ...more } });

test('a session: advice on the first connect only, held polls, and the reconnect window', async (t) => {
  const org = await serve(t);
  const client = await handshake(org);
  assert.deepEqual(client.greeting, {
    ext: { replay: true, 'payload.format': true },
    minimumVersion: '1.0',
    clientId: client.id,
    supportedConnectionTypes: ['long-polling'],
    channel: '/meta/handshake',
    id: 7,
    version: '1.0',
    successful: true,
  });
  assert.deepEqual((await client.connect())[0].advice, { interval: 0, timeout: 110000, reconnect: 'retry' });
  const batch = await client.send({ channel: '/meta/connect' }, { channel: '/meta/subscribe', subscription: '/u/notes' });
  assert.deepEqual(batch.map(({ successful }) => successful), [true, true]);

  const connected = { clientId: client.id, channel: '/meta/connect', successful: true };
  const woken = await client.poll();
  await org.steps(note('hello'));
  const [event, end] = await woken.reply;
  assert.deepEqual([event.channel, event.data.payload, end], ['/u/notes', 'hello', connected]);

  const replaced = await client.poll();
  await client.drain();
  assert.deepEqual(await replaced.reply, [connected]);

  await org.steps({ define: { timeouts: { poll: '50ms', reconnect: '50ms' } } });
  assert.deepEqual(await client.connect(), [connected]);
  await until(async () => (await org.journal('unsubscribed')).length);
  assert.deepEqual(await client.connect(), [
    { channel: '/meta/connect', error: '403::Unknown client', advice: { interval: 0, reconnect: 'handshake' }, successful: false },
  ]);
});

test('a handshake is denied with its reason under ext', async (t) => {
  const org = await serve(t);
  const reason = async (options) => {
    const { greeting } = await handshake(org, options);
    assert.deepEqual([greeting.error, greeting.advice], ['403::Handshake denied', { reconnect: 'none' }]);
    return greeting.ext.sfdc.failureReason;
  };
  assert.equal(await reason({ token: 'wrong' }), '401::Authentication invalid');
  assert.match(await reason({ path: '/cometd' }), /^400::API version in the URI is mandatory/);
  assert.match(await reason({ path: '/cometd/99.0' }), /^400::Unsupported API version/);
  assert.ok((await handshake(org, { path: '/cometd/replay/36.0/handshake' })).id);
  await org.steps({ define: { limits: { cometdClients: 1 } } });
  assert.equal(await reason(), '403::Organization concurrent user limit exceeded');
});

test('each mistake in a subscribe has its own error, and the session goes on', async (t) => {
  const org = await serve(t);
  const client = await handshake(org);
  const cases = [
    [undefined, undefined, /^400::Channel name not specified/],
    ['topic/Account', undefined, /^400::Channel subscriptions must start with a leading/],
    ['/topic/account', undefined, /^400::The channel .* does not exist \{\/topic\/account\}/],
    ['/topic/*', undefined, /^400::The channel .* does not exist/],
    ["/topic/Account?Fax='1'", undefined, /^400::Query fields \{Fax\} do not exist/],
    ["/topic/Account?Name>'A'", undefined, /^400::The channel .* does not exist/],
    ['/u/other', undefined, /^404::Unknown channel/],
    ['/u/NOTES', undefined, /^404::channel names may not vary only by case/],
    ['/u/notes', { '/u/notes': 0 }, /^400::The replayId \{0\} you provided was invalid\. {2}Please/],
    ['/u/notes', { '/u/notes': 123456789 }, /^400::The replayId \{123456789\}/],
    ["/topic/Account?Name='A'", { "/topic/Account?Name='A'": -1 }, /^400::The replayId for channel \{\/topic\/Account\} wasn't/],
    ['/u/notes', {}, /^400::The replayId for channel \{\/u\/notes\} wasn't .* map \{\{\}\}\./],
    ['/u/notes', { '/u/other': -1 }, /^400::The replayId for channel \{\/u\/notes\} wasn't .* \{\{\/u\/other=-1\}\}/],
  ];
  for (const [subscription, replay, error] of cases) {
    const reply = await client.subscribe(subscription, replay);
    assert.match(reply.error, error);
    assert.deepEqual([reply.successful, reply.subscription, reply.advice], [false, subscription, undefined]);
  }
  assert.equal((await client.send({ channel: '/u/notes', data: {} }))[0].successful, false);
  assert.equal((await client.subscribe('/u/notes', { '/u/notes': null })).successful, true);
  await org.steps({ define: { limits: { topicSubscribers: 1 } } });
  assert.match((await (await handshake(org)).subscribe('/u/notes')).error, /^403::Subscription limit exceeded/);
});

test('a session belongs to its cookie and its user', async (t) => {
  const org = await serve(t);
  const client = await handshake(org);
  const twin = await handshake(org, { cookie: client.headers.Cookie });
  const held = await client.poll();
  assert.equal((await twin.connect())[0].advice['multiple-clients'], true);

  twin.headers.Cookie = 'other=1';
  assert.match((await twin.connect())[0].error, /^400::Client \{\w+\} .* no BAYEUX_BROWSER cookie present/);
  await org.steps({ define: { users: { bo: {} }, apps: { orgsim: { runAs: 'bo' } } } });
  Object.assign(twin.headers, { Cookie: client.headers.Cookie, Authorization: await org.token() });
  assert.match((await twin.connect())[0].error, /^400::Authenticated user id does not match/);

  await org.steps({ expire: 'sessions' });
  const [farewell, refusal] = await held.reply;
  assert.deepEqual(farewell, { channel: '/meta/disconnect', successful: true });
  assert.deepEqual([refusal.error, refusal.advice.reconnect], ['401::Authentication invalid', 'none']);
});

test('what is not Bayeux is refused, and uses up no fault', async (t) => {
  const org = await serve(t);
  await org.steps({ fault: { at: 'cometd.handshake', error: 'server-too-busy' } });
  const status = async (init) => (await fetch(`${org.loginUrl}/cometd/62.0`, init)).status;
  assert.equal(await status(), 400);
  for (const body of ['', '[]', '[1]', '{"channel":', '['.repeat(30000)]) {
    assert.equal(await status({ method: 'POST', body }), 400);
  }
  assert.equal(await status({ method: 'POST', body: `[{"id":"${'x'.repeat(32768)}"}]` }), 413);
  assert.match((await handshake(org)).greeting.ext.sfdc.failureReason, /^503::Server is too busy\. {2}Please/);
});

test('a backlog comes in batches, and channels take turns', async (t) => {
  const org = await serve(t);
  const client = await handshake(org);
  await client.subscribe('/u/notes');
  await client.subscribe('/event/Order__e');
  await org.steps({ define: { limits: { cometdBatch: 2 } } }, note('${n}', { count: 5 }), {
    publish: { channel: '/event/Order__e', fields: { Ref__c: 'A' } },
  });
  const next = async () => (await client.drain()).map(({ data }) => data.payload.Ref__c ?? data.payload);
  assert.deepEqual([await next(), await next(), await next(), await next()], [['1', '2'], ['A', '3'], ['4', '5'], []]);
});

test('a PushTopic record is checked, and can be paused, changed, renamed and deleted under a subscriber', async (t) => {
  const org = await serve(t);
  const create = (Query, more) => org.rest('POST', '/sobjects/PushTopic', { Name: 'T', Query, ApiVersion: 62, ...more });
  for (const [query, message] of [
    ['SELECT Id, Owner.Name FROM Account', 'relationships are not supported'],
    ['SELECT COUNT(Id) FROM Account', 'Aggregate queries are not supported'],
    ['SELECT Id, Name FROM Account LIMIT 5', "'LIMIT' is not allowed"],
    ['SELECT Id, Name FROM Account ORDER BY Name', "'ORDER BY' clause is not allowed"],
    ["SELECT Id, Name FROM Account WHERE NOT Name = 'x'", "'NOT' is not supported"],
    ['SELECT Id, Name FROM Account WHERE Id IN (SELECT AccountId FROM Contact)', 'semi/anti join'],
    ['SELECT Id, TYPEOF Owner WHEN User THEN Name END FROM Case', "'TYPEOF' clause is not allowed"],
    ['SELECT Name FROM Account', 'The Id field must be'],
    ['SELECT Id FROM Account', 'a field other than Id'],
    ['SELECT Id, Name FROM User', "'User' is not supported"],
  ]) {
    const { status, body } = await create(query);
    assert.deepEqual([status, body[0].errorCode, body[0].message.includes(message)], [400, 'INVALID_FIELD', true], query);
  }
  assert.equal((await org.rest('POST', '/sobjects/StreamingChannel', { Name: 'notes' })).status, 400);

  const url = `/sobjects/PushTopic/${(await create('SELECT Id, Name FROM Account')).body.id}`;
  const client = await handshake(org);
  await client.subscribe('/topic/T');
  const heardAfter = async (changes) => {
    assert.equal((await org.rest('PATCH', url, changes)).status, 204);
    await org.rest('POST', '/sobjects/Account', { Name: 'Elbtal', Phone: '1' });
    return (await client.drain()).map(({ data }) => Object.keys(data.sobject).join());
  };
  assert.deepEqual(await heardAfter({ IsActive: false }), []);
  assert.deepEqual(await heardAfter({ IsActive: true, Query: 'SELECT Id, Phone FROM Account' }), ['Id,Phone']);
  assert.deepEqual(await heardAfter({ Name: 'Renamed' }), ['Id,Phone']);
  assert.deepEqual(await heardAfter({ NotifyForOperationCreate: false }), []);
  assert.equal((await org.rest('GET', url)).body.NotifyForOperations, 'Update');

  const held = await client.poll();
  await org.rest('DELETE', url);
  assert.equal((await held.reply)[0].error, '403::Unknown client');
});

test("a client's write is new to a PushTopic's first subscriber for a second, and a step's is not", async (t) => {
  const org = await serve(t);
  const client = await handshake(org);
  const write = (Name) => org.rest('POST', '/sobjects/Account', { Name });
  const heard = async () => {
    await client.subscribe('/topic/Account');
    const events = await client.drain();
    await client.send({ channel: '/meta/unsubscribe', subscription: '/topic/Account' });
    return events.map(({ data }) => data.sobject.Name);
  };
  await write('Old');
  await org.steps({ advance: '1s' }, { create: { object: 'Account', fields: { Name: 'Step' } } });
  assert.deepEqual(await heard(), []);
  // A busy machine may take more than the second.
  await until(async () => (await write('New'), (await heard()).join() === 'New'));
  assert.deepEqual(await heard(), []);
});
