// Flows under `orgsim send`: queues across SIGKILL, mail by SMTP, the message log, and the https endpoint.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { test } from 'node:test';

import { connected, endpointOf } from './flow-support.js';
import { launch, orgsim, scratch, until } from './support.js';

const orders = { eventType: 'platform-event', channelName: '/event/Order__e', replayIdApproach: 'earliest' };
const publish = (count) => ({ publish: { channel: '/event/Order__e', count, fields: { Ref__c: 'A-${n}' } } });
const outage = { fault: { at: 'target', reply: { status: 503 }, times: 'always' } };

async function rig(t, keys) {
  const env = { ORGSIM_CREDENTIAL_ERP_USER: 'erp', ORGSIM_CREDENTIAL_ERP_PASSWORD: 'open sesame' };
  const { org, write, send, resend, stateFile } = await connected(t, { sender: orders, ...keys }, env);
  return {
    org,
    send,
    resend,
    stateFile,
    write: (changed) => write({ sender: orders, ...changed }),
    list: async () => (await resend('--json')).stdout.split('\n').filter(Boolean).map(JSON.parse),
    accepted: async () =>
      (await org.journal('call')).filter((call) => call.status === 200).map((call) => JSON.parse(call.body).data.payload.Ref__c),
  };
}

const stop = (child, signal) => (child.kill(signal), child.done);
const printed = (child, pattern, times = 1) =>
  until(() => child.err.split('\n').filter((line) => pattern.test(line)).length >= times, `${times} of ${pattern}`, 20_000);

async function listen(t, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return server.address().port;
}

test('queued messages survive SIGKILL', async (t) => {
  const retry = { maxRetries: 1000, retryInterval: '200ms', exponentialBackoff: false };
  const flow = { steps: [{ http: {} }], onError: [{ enqueue: 'retry' }], queues: { retry } };
  const { org, send, list, accepted, write } = await rig(t, { flow });
  await org.steps(outage, publish(5));
  const first = send();
  await printed(first, /m1-5 will be tried again/);
  await stop(first, 'SIGKILL');
  assert.deepEqual((await list()).map(({ status, queue }) => `${status} ${queue}`), Array(5).fill('queued retry'));

  write({ flow: 'forward' });
  const refused = await send().done;
  assert.match(refused.stderr, /messages are waiting in the queue "retry"/);
  assert.equal(refused.status, 2);

  write({ flow });
  await org.steps({ heal: {} });
  send();
  await until(async () => (await accepted()).length >= 5);
  assert.deepEqual((await accepted()).sort(), ['A-1', 'A-2', 'A-3', 'A-4', 'A-5']);
});

test('a queued message that cannot be read ends the sender with status 3', async (t) => {
  const retry = { maxRetries: 1000, retryInterval: '100ms', exponentialBackoff: false };
  const flow = { steps: [{ http: {} }], onError: [{ enqueue: 'retry' }], queues: { retry } };
  const { org, send, stateFile } = await rig(t, { flow });
  await org.steps(outage, publish(1));
  const sender = send();
  await printed(sender, /m1-1 will be tried again/);
  const damage = 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript("DELETE FROM flow_queued")';
  execFileSync('/usr/bin/python3', ['-c', damage, stateFile]);
  const { status, stderr } = await sender.done;
  assert.match(stderr, /a stored message is missing/);
  assert.equal(status, 3);
});

test('a damaged message log does not pass for an empty one', async (t) => {
  const { org, send, resend, stateFile } = await rig(t, {});
  assert.match((await resend()).stdout, /The message log is empty/);
  await org.steps(outage, publish(1));
  const sender = send();
  await printed(sender, /stays in the message log/);
  await stop(sender);
  const firstPage = 4096;
  fs.writeFileSync(stateFile, fs.readFileSync(stateFile).fill(0xff, firstPage));
  for (const { status, stderr } of [await resend(), await resend('--all'), await send().done]) {
    assert.match(stderr, /malformed/);
    assert.equal(status, 3);
  }
});

/** Debian's aiosmtpd, which stores what it receives in a maildir. */
async function mailServer(t) {
  const probe = net.createServer();
  const port = await listen(t, probe);
  await once(probe.close(), 'close');
  const maildir = path.join(scratch(t), 'mail');
  const args = ['-m', 'aiosmtpd', '-n', '-d', '-l', `127.0.0.1:${port}`, '-c', 'aiosmtpd.handlers.Mailbox', maildir];
  const child = launch('/usr/bin/python3', args);
  t.after(() => stop(child));
  await printed(child, /Server is listening/);
  const read = `import email, email.policy, json, sys
mail = email.message_from_binary_file(sys.stdin.buffer, policy=email.policy.strict)
print(json.dumps({**{name: str(value) for name, value in mail.items()}, "body": mail.get_content()}))`;
  const received = () =>
    fs.readdirSync(path.join(maildir, 'new')).map((name) => {
      const input = fs.readFileSync(path.join(maildir, 'new', name));
      return JSON.parse(execFileSync('/usr/bin/python3', ['-c', read], { input }));
    });
  return { smtp: { url: `smtp://127.0.0.1:${port}`, from: 'orgsim@example.com' }, received };
}

test('a message whose retries run out is mailed about, kept, and can be sent again', async (t) => {
  const { smtp, received } = await mailServer(t);
  const subject = 'Aufträge für Köln: ${body.data.payload.Ref__c}\nBcc: other@example.com';
  const onExhausted = [{ mail: { to: ['support@example.com', 'sales@example.com'], subject } }];
  const flow = {
    steps: [{ call: 'deliver' }],
    onError: [{ enqueue: 'retry' }],
    processes: { deliver: [{ name: 'Deliver', http: {} }] },
    queues: { retry: { call: 'deliver', maxRetries: 2, retryInterval: '10ms', onExhausted } },
    smtp,
  };
  const { org, send, list, resend, accepted } = await rig(t, { flow });
  await org.steps(outage, publish(1));
  const sender = send();
  await printed(sender, /used up its retries/);
  await stop(sender);

  const [mail, ...others] = received();
  assert.deepEqual(others, []);
  assert.equal(mail['X-RcptTo'], 'support@example.com, sales@example.com');
  assert.equal(mail.From, 'orgsim@example.com');
  assert.match(mail['Message-ID'], /^<[\w-]{36}@example\.com>$/);
  assert.equal(mail.Subject, 'Aufträge für Köln: A-1 Bcc: other@example.com');
  assert.match(mail.body, /Retries: 2\r?\nStep: Deliver\r?\nError: HTTP_503/);

  assert.equal((await resend('--all')).status, 1);
  assert.deepEqual((await list()).map(({ status }) => status), ['dead-lettered']);
  await org.steps({ heal: {} });
  assert.equal((await resend('--all')).status, 0);
  assert.deepEqual(await accepted(), ['A-1']);
  assert.deepEqual(await list(), []);
});

test('a flow that mails needs a server, and says so at the start', async (t) => {
  const { send } = await rig(t, { flow: 'jms-retry' });
  const { status, stderr } = await send().done;
  assert.match(stderr, /mail needs a server/);
  assert.equal(status, 2);
});

test('failed and cut-short messages are listed, shown, discarded and sent again', async (t) => {
  const { org, send, list, resend, accepted } = await rig(t, {});
  await org.steps({ fault: { ...outage.fault, times: 2 } }, publish(2));
  const sender = send();
  await printed(sender, /stays in the message log/, 2);
  await org.steps({ fault: { at: 'target', silence: true } }, { publish: { channel: '/event/Order__e', fields: { Ref__c: 'A-3' } } });
  await until(async () => (await org.journal('call')).length === 3);
  assert.deepEqual((await list()).map(({ status }) => status), ['failed', 'failed'], 'beside the running sender');
  assert.match((await resend('--show', 'm1-1')).stdout, /A-1/);
  const refused = await resend('--all');
  assert.match(refused.stderr, /another process is using it/);
  assert.equal(refused.status, 3);
  await stop(sender, 'SIGKILL');

  const kept = await list();
  assert.deepEqual(kept.map(({ status }) => status), ['failed', 'failed', 'cut-short']);
  assert.match((await resend()).stdout, /^m1-1 +failed +\S+Z +\S+ +HTTP_503/);
  assert.equal(JSON.parse((await resend('--show', kept[1].id)).stdout).data.payload.Ref__c, 'A-2');
  for (const wrong of [['m9-9', kept[0].id], ['--discard'], ['--all', kept[0].id]])
    assert.equal((await resend(...wrong)).status, 2);
  assert.equal((await resend('--discard', kept[1].id)).status, 0);
  assert.equal((await resend('--all')).status, 0);
  assert.deepEqual(await accepted(), ['A-1', 'A-3']);
  assert.match((await resend()).stdout, /The message log is empty/);
});

test('a redelivery that succeeds clears the failure from the message log', async (t) => {
  const sender = {
    eventType: 'change-data-capture',
    subscriptionModel: 'salesforce-managed',
    managedSubscriptionName: 'AccountChangesToCustomerMaster',
  };
  const { org, send, list } = await rig(t, { sender, flow: 'customer-master' });
  await org.steps({ define: { managedSubscriptions: { AccountChangesToCustomerMaster: { defaultReplay: 'EARLIEST' } } } });
  await org.steps(outage, { create: { object: 'Account', fields: { Name: 'Elbtal' } } });
  for (let round = 0; round < 2; round++) {
    const failing = send();
    await printed(failing, /stays in the message log/);
    await stop(failing);
    assert.equal((await list()).length, 1);
  }
  await org.steps({ heal: {} });
  const healthy = send();
  const customers = async () => (await (await fetch(new URL('/api/customers', org.targetUrl))).json()).customers;
  await until(async () => (await customers()).length > 0);
  await stop(healthy);
  assert.deepEqual((await customers()).map(({ fields }) => fields), [{ Name: 'Elbtal' }]);
  assert.deepEqual(await list(), []);
});

test('an https flow admits its caller, and passes headers and credentials on', async (t) => {
  const seen = [];
  const receiver = http.createServer((request, reply) => {
    seen.push(request.headers);
    reply.writeHead(200, { 'Content-Type': 'text/csv', Connection: 'close' }).end('a,b');
  });
  const url = `http://127.0.0.1:${await listen(t, receiver)}/`;
  const steps = [
    { set: { headers: { 'X-Order': '${body}', Host: 'other' } } },
    { http: { url, credential: 'erp' } },
    { http: { url, credential: 'erp', authentication: 'bearer', method: 'GET' } },
  ];
  const { send } = await rig(t, { sender: { https: '/orders', httpsCredential: 'erp' }, flow: { steps } });
  const sender = send();
  const address = await endpointOf(sender);

  const basic = (pair) => `Basic ${btoa(pair)}`;
  const signed = { Authorization: basic('erp:open sesame') };
  const call = (headers, method = 'POST', to = address) => fetch(to, { method, headers, body: 'A-1\r\nX-Forged: 1' });
  assert.equal((await call({})).status, 401);
  assert.equal((await call({ Authorization: basic('erp:guess') })).status, 403);
  assert.equal((await call({ ...signed, Origin: 'https://example.com' })).status, 403);
  assert.equal((await call(signed, 'PUT')).status, 405);
  assert.equal((await call(signed, 'POST', `${address}/other`)).status, 404);
  assert.deepEqual(seen, []);

  const reply = await call(signed);
  assert.deepEqual([reply.status, reply.headers.get('Content-Type'), await reply.text()], [200, 'text/csv', 'a,b']);
  assert.deepEqual(seen.map((headers) => headers.authorization), [signed.Authorization, 'Bearer open sesame']);
  assert.equal(seen[0]['x-order'], 'A-1  X-Forged: 1');
  assert.equal(seen[0].host, new URL(url).host);
  assert.deepEqual(Object.keys(seen[0]).filter((name) => /^(camel|x-forged)/.test(name)), []);
  assert.doesNotMatch(sender.err, /sesame/);
});

test('a message that a handler neither delivers nor queues is kept, and fails --once', async (t) => {
  const sender = { processingMode: 'schedule', integration: 'SAP', interface: 'AccountExport' };
  const { org, send, write, list, resend } = await rig(t, {});
  await org.steps({ create: { object: 'Account', fields: { Name: 'Elbtal' } } });
  const alert = [{ set: { body: { failed: '${error.code}' } } }, { http: { url: '/alerts' } }];
  const record = [{ salesforce: { operation: 'create', object: 'Contact', fields: { LastName: '${error.code}' } } }];
  const handlers = [[[], 1], [alert, 1], [record, 1], [[{ http: { url: '/spare' } }], 0], [[{ enqueue: 'retry' }], 0]];
  for (const [onError, kept] of handlers) {
    write({ sender, flow: { steps: [{ http: { url: '/main' } }], onError, queues: { retry: {} } } });
    await org.steps({ fault: { ...outage.fault, when: { path: '/main' } } });
    const { status, stderr } = await send('--once').done;
    assert.equal(status, kept, stderr);
    assert.equal((await list()).filter((message) => message.status === 'handled').length, kept);
    if (kept) assert.match((await resend('--all')).stdout, /failed again/);
    await org.steps({ heal: {} });
    if (kept) assert.equal((await resend('--all')).status, 0);
  }
});

test('a send that a process gave up is not made up for by whatever the caller sends next', async (t) => {
  const sender = { processingMode: 'schedule', integration: 'SAP', interface: 'AccountExport' };
  const { org, send, write, list, resend } = await rig(t, {});
  await org.steps({ create: { object: 'Account', fields: { Name: 'Elbtal' } } });
  const post = (url) => ({ http: { url, keepBody: true } });
  const other = [{ set: { body: 'done' } }, post('/audit')];
  const lookUp = { http: { url: '/main', method: 'GET' } };
  const fallBack = { route: [{ when: { status: 503 }, steps: other }] };
  for (const [step, after, kept] of [[post('/main'), other, 1], [post('/main'), [post('/spare')], 0], [post('/main'), [fallBack], 0], [lookUp, other, 0]]) {
    write({ sender, flow: { steps: [{ call: 'try' }, ...after], processes: { try: { steps: [step], onError: [] } } } });
    await org.steps({ fault: { ...outage.fault, when: { path: '/main' } } });
    const { status, stderr } = await send('--once').done;
    assert.equal(status, kept, `${JSON.stringify([step, after])}\n${stderr}`);
    assert.equal((await list()).filter((message) => message.status === 'handled').length, kept);
    await org.steps({ heal: {} });
    if (kept) assert.equal((await resend('--all')).status, 0);
  }
});

test('a command does not inherit the credentials', async (t) => {
  const exec = [process.execPath, '-e', 'process.stdin.on("data", () => console.log(JSON.stringify({ body: process.env })))'];
  const { send } = await rig(t, { sender: { https: '/orders' }, flow: { steps: [{ exec }] } });
  const inherited = await (await fetch(await endpointOf(send()), { method: 'POST', body: 'A-1' })).json();
  assert.equal(inherited.PATH, process.env.PATH);
  assert.deepEqual(Object.keys(inherited).filter((name) => /^ORGSIM_(CREDENTIAL|SETTINGS)/.test(name)), []);
});

test('a stopping https flow ends the message under way, and takes no new one', async (t) => {
  let held;
  const receiver = http.createServer((request, reply) => {
    reply.setHeader('Connection', 'close');
    if (held) reply.end();
    else held = reply;
  });
  const url = `http://127.0.0.1:${await listen(t, receiver)}/`;
  const { send } = await rig(t, { sender: { https: '/orders' }, flow: { steps: [{ http: { url } }] } });
  const sender = send();
  const address = await endpointOf(sender);
  const call = async () => (await fetch(address, { method: 'POST', body: 'A-1' })).status;
  const first = call();
  await until(() => held);
  sender.kill('SIGTERM');
  await until(async () => (await call()) === 503, 'a refusal', 10_000).finally(() => held.end());
  assert.equal(await first, 200);
  assert.equal((await sender.done).status, 0);
});

test('a credential does not go to a plain target that is not known to be this machine', async (t) => {
  // The short form is loopback too, but the sender takes it for a name.
  const targetUrl = `http://127.1:${await listen(t, http.createServer())}/`;
  const flow = { steps: [{ http: { credential: 'erp' } }] };
  const { send } = await rig(t, { sender: { https: '/orders' }, targetUrl, flow });
  const sender = send();
  await printed(sender, /only over https|Listening on/);
  assert.match(sender.err, /a credential is sent only over https/);
  assert.equal((await sender.done).status, 2);
});

test('control characters from files and peers never reach the terminal', async (t) => {
  const nasty = 'a\u001b[2J\u009b2J\u007fb';
  const { org, send, resend } = await rig(t, {});
  await org.steps({ fault: { at: 'target', reply: { status: 503, body: `${nasty}\nforged` } } }, publish(1));
  const sender = send();
  await printed(sender, /stays in the message log.* forged/);
  const escaped = JSON.stringify(nasty).replace(/[\u007f\u009b]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`);
  const cwd = scratch(t, { 'key.yaml': `{name: x, ${escaped}: 1, steps: []}` });
  const refusals = await Promise.all([['run', 'key.yaml'], ['check', 'key.yaml'], [nasty]].map((args) => orgsim(args, { cwd })));
  for (const { stdout, stderr } of [await stop(sender), await resend(), ...refusals]) {
    assert.match(stdout + stderr, /a\uFFFD\[2J\uFFFD2J\uFFFDb/);
    assert.doesNotMatch(stdout + stderr, /[^\P{Cc}\n]/u);
  }
});
