// Faults as a live HTTP client meets them, and the router's own work.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import test from 'node:test';
import zlib from 'node:zlib';
import { serve, until } from './support.js';

const create = (org, Name = 'Elbtal') => org.rest('POST', '/sobjects/Account', { Name });
const accounts = async (org) => (await org.rest('GET', '/query?q=SELECT+COUNT()+FROM+Account')).body.totalSize;

async function statuses(count, call) {
  const all = [];
  while (all.length < count) all.push((await call()).status);
  return all;
}

/** Sends one GET on a new connection, and gives what came back or the code of the socket's error. */
async function rawGet(org, path) {
  const socket = net.connect(new URL(org.loginUrl).port, '127.0.0.1');
  let text = '';
  socket.on('data', (data) => (text += data)).write(`GET ${path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n`);
  return once(socket, 'close').then(
    () => text,
    (error) => error.code,
  );
}

test('after, times, for and when decide which requests a fault strikes', async (t) => {
  const org = await serve(t);
  const at = 'rest.write';
  await org.steps({ fault: { at, error: 'SERVER_UNAVAILABLE', after: 1, times: 2 } });
  assert.deepEqual(await statuses(4, () => create(org)), [201, 503, 503, 201]);

  await org.steps({ fault: { at, error: 'UNABLE_TO_LOCK_ROW', when: { body: { Name: 'Weser' } }, for: '1h' } });
  assert.equal((await create(org)).status, 201);
  assert.equal((await create(org, 'Weser')).body[0].errorCode, 'UNABLE_TO_LOCK_ROW');
  assert.equal((await create(org, 'Weser')).status, 400);
  await org.steps({ advance: '61m' });
  assert.equal((await create(org, 'Weser')).status, 201);

  const reply = { status: 429, body: { slow: 'down' }, headers: { 'Retry-After': 7 } };
  await org.steps({ fault: { at, reply, times: 'always' } }, { heal: { at: 'rest.query' } });
  const limited = await create(org);
  assert.deepEqual([limited.status, limited.body, limited.headers.get('retry-after')], [429, reply.body, '7']);
  await org.steps({ heal: {} });
  assert.equal((await create(org)).status, 201);
});

test('a fault strikes before the write, or after it', async (t) => {
  const org = await serve(t);
  await org.steps({ fault: { at: 'rest.write', cut: 'reset' } });
  await assert.rejects(create(org));
  assert.equal(await accounts(org), 0);
  await org.steps({ fault: { at: 'rest.write', cut: 'close', phase: 'after' } });
  await assert.rejects(create(org));
  await org.steps({ fault: { at: 'rest.write', error: 'UNKNOWN_EXCEPTION', phase: 'after' } });
  const failed = await create(org);
  assert.deepEqual([failed.status, failed.headers.get('location')], [500, null]);
  assert.equal(await accounts(org), 2);

  const started = performance.now();
  await org.steps({ fault: { at: 'rest.write', delay: '200ms', phase: 'after' } });
  assert.equal((await create(org)).status, 201);
  assert.ok(performance.now() - started >= 190);
});

test('connections are closed, reset, refused, fed byte by byte, or left waiting', async (t) => {
  const org = await serve(t);
  const meet = async (effect) => {
    await org.steps({ fault: { at: 'rest.other', ...effect } });
    return rawGet(org, '/services/data');
  };
  assert.equal(await meet({ cut: 'close' }), '');
  assert.equal(await meet({ cut: 'reset' }), 'ECONNRESET');
  assert.equal(await meet({ cut: 'refuse' }), 'ECONNRESET');
  assert.match(await meet({ chunk: 100 }), /^HTTP\/1.1 200/);
  assert.match(await meet({ error: 'maintenance' }), /^HTTP\/1.1 503.*text\/html.*We are down for maintenance/s);
  assert.equal(await meet({ cut: 'refuse', times: 'always' }), 'ECONNREFUSED');
  await org.steps({ heal: {} });
  assert.match(await rawGet(org, '/services/data'), /^HTTP\/1.1 200/);

  const fired = (await org.journal('fault')).length;
  const unanswered = meet({ silence: true });
  await until(async () => (await org.journal('fault')).length > fired);
  await fetch(`${org.controlUrl}/reset`, { method: 'POST' });
  assert.equal(await unanswered, 'ECONNRESET');
});

test('a fault that makes no sense is refused with the reason', async (t) => {
  const org = await serve(t);
  for (const [fault, message] of [
    [{ at: 'rest.qeury', silence: true }, /did you mean "rest.query"/],
    [{ at: 'rest.query', error: 'QUERY_TIMEOUTS' }, /did you mean "QUERY_TIMEOUT"/],
    [{ at: 'rest.query', error: 'unknown-client' }, /unknown rest.query error "unknown-client"/],
    [{ at: 'rest.query' }, /needs an effect/],
    [{ at: 'rest.query', cut: 'close', silence: true }, /both "silence" and "cut"/],
    [{ at: 'pubsub.stream', reply: { status: 503 } }, /takes a gRPC status/],
  ]) {
    await assert.rejects(org.steps({ fault }), message);
  }
});

test('the router checks the session, the method and the allowance', async (t) => {
  const org = await serve(t);
  const anonymous = await fetch(`${org.loginUrl}/services/data/v62.0/limits`);
  assert.deepEqual(
    [anonymous.status, await anonymous.json()],
    [401, [{ message: 'Session expired or invalid', errorCode: 'INVALID_SESSION_ID' }]],
  );
  for (const path of ['/services/data/v99.0/limits', '/services/data/v62.0/nothing', '/services/%ff/%00']) {
    assert.equal((await org.rest('GET', path)).body[0].errorCode, 'NOT_FOUND');
  }
  assert.equal((await org.rest('PUT', '/limits')).body[0].message, "HTTP Method 'PUT' not allowed. Allowed are GET,HEAD");
  assert.match(await rawGet(org, `/services/data?${'x'.repeat(17000)}`), /^HTTP\/1.1 414/);

  await org.steps({ advance: '25h' }, { define: { limits: { dailyApiRequests: 2 } } });
  assert.equal((await org.rest('GET', '/LIMITS/')).headers.get('sforce-limit-info'), 'api-usage=1/2');
  assert.deepEqual(await statuses(2, () => create(org)), [201, 403]);
  await org.steps({ advance: '25h' });
  assert.equal((await create(org)).status, 201);
});

test('the router inflates requests, and compresses and indents replies', async (t) => {
  const org = await serve(t);
  const Authorization = `Bearer ${await org.token()}`;
  const post = (coding, body) =>
    fetch(`${org.loginUrl}/services/data/v62.0/sobjects/Account`, {
      method: 'POST',
      headers: { Authorization, 'Content-Encoding': coding, 'Accept-Encoding': 'gzip', 'X-PrettyPrint': '1' },
      body,
    });
  const reply = await post('gzip', zlib.gzipSync('{"Name":"Elbtal"}'));
  assert.equal(reply.headers.get('content-encoding'), 'gzip');
  assert.match(await reply.text(), /^\{\n {2}"id" : "001/);
  assert.equal((await post('deflate', zlib.deflateSync('{"Name":"Weser"}'))).status, 201);
  assert.equal((await post('gzip', zlib.gzipSync('{"Name":"Cut"}').subarray(0, 20))).status, 400);
  assert.equal((await post('gzip', zlib.gzipSync(Buffer.alloc(65 << 20)))).status, 413);
  assert.equal(await accounts(org), 2);
});

test('heal can release a delayed call and reset a silenced one', async (t) => {
  const org = await serve(t);
  await org.steps({ fault: { at: 'rest.write', delay: '1h' } }, { fault: { at: 'rest.query', silence: true } });
  const delayed = create(org);
  const silenced = accounts(org).catch((error) => error.cause.code);
  await until(async () => (await org.journal('fault')).length === 2);
  await org.steps({ heal: {} }, { heal: { at: 'rest.query', release: true } });
  assert.equal(await silenced, 'ECONNRESET');
  assert.equal(await accounts(org), 0);
  await org.steps({ heal: { release: true } });
  assert.equal((await delayed).status, 201);
});

test('a credential in the wrong place stays out of the journal', async (t) => {
  const org = await serve(t);
  const token = await org.token();
  await org.rest('GET', `/sobjects/Account/${token}`);
  await org.rest('POST', '/services/oauth2/token&password=hidden-1&client_secret=hidden-2');
  await org.steps({ fault: { at: 'rest.write', reply: { status: 400, body: { refresh_token: 'a "hidden-3"' } } } });
  await create(org);
  await org.steps({ fault: { at: 'oauth.token', error: 'invalid_grant', when: { password: 'hidden-4' } } });
  const told = JSON.stringify(await org.journal());
  assert.ok(!told.includes(token.slice(-20)));
  assert.doesNotMatch(told, /hidden/);
  assert.match(told, /token&password=\*{3}&client_secret=\*{3}"/);
});
