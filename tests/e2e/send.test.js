// `orgsim send` against a served org: TLS, secrets, state and signals.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';

import { environment, ORDERS, sendFile, sending, target } from './send-support.js';
import { launch, orgsim, program, serve, until } from './support.js';

const publish = (org, ref, count = 1) => org.steps({ publish: { channel: ORDERS, count, fields: { Ref__c: ref } } });
const refs = (bodies) => bodies.map((body) => JSON.parse(body).data.payload.Ref__c);
const EXPORT = { processingMode: 'schedule', integration: 'SAP', interface: 'AccountExport' };

for (const transport of ['pubsub', 'cometd']) {
  test(`${transport}: delivers over TLS, stops on SIGTERM, and resumes from its state`, async (t) => {
    const [org, { url, accepted }] = await Promise.all([serve(t), target(t)]);
    const file = sendFile(t, { sender: { channelName: ORDERS, transport, replayIdApproach: 'earliest' }, targetUrl: url });
    const first = await sending(t, [file], environment(org));
    assert.ok(first.err.includes(org.orgId));
    await publish(org, 'one');
    await until(() => accepted.length === 1);
    first.kill('SIGTERM');
    assert.equal((await first.done).status, 0);
    assert.equal(fs.statSync(`${file}.db`).mode & 0o077, 0);

    await publish(org, 'two');
    await sending(t, [file], environment(org));
    await until(() => accepted.length >= 2);
    assert.deepEqual(refs(accepted), ['one', 'two']);
  });
}

test('an org whose certificate is not trusted is told no secret', async (t) => {
  const org = await serve(t);
  const file = sendFile(t, { sender: { channelName: ORDERS } });
  await sending(t, [file], { ...environment(org), ORGSIM_CA_FILE: '' }, 'TLS_FAILED');
  assert.deepEqual(await org.journal('request'), []);
});

test('nor is a Pub/Sub endpoint whose certificate is not trusted', async (t) => {
  const org = await serve(t);
  const file = sendFile(t, { sender: { channelName: ORDERS, loginUrl: org.loginUrl } });
  await sending(t, [file], { ...environment(org), ORGSIM_CA_FILE: '' }, 'connection error');
  assert.deepEqual((await org.journal('request')).map(({ point }) => point), ['oauth.token']);
});

test('credentials come by alias from a file and the environment, and reach no log, journal or state', async (t) => {
  const [org, { url, accepted }] = await Promise.all([serve(t), target(t)]);
  const sender = {
    channelName: ORDERS,
    replayIdApproach: 'earliest',
    loginUrl: org.tlsLoginUrl,
    pubsubEndpoint: org.pubsubTlsEndpoint,
    userCredential: 'Sandbox User',
    clientCredential: 'sandbox-app',
    loggingOption: 'trace',
  };
  const file = sendFile(
    t,
    { sender, targetUrl: url, caFile: org.caFile, credentialsFile: 'secrets.yaml' },
    { 'secrets.yaml': `\uFEFFSandbox User:\r\n  user: ${org.username}\r\n  password: "${org.password}"\r\n` },
  );
  const journal = `${file}.jsonl`;
  const child = await sending(t, [file, '--journal', journal], {
    ORGSIM_CREDENTIAL_SANDBOX_APP_USER: org.clientId,
    ORGSIM_CREDENTIAL_SANDBOX_APP_PASSWORD: org.clientSecret,
  });
  await publish(org, 'one');
  await until(() => accepted.length === 1);
  child.kill('SIGINT');
  const { stderr } = await child.done;
  assert.match(fs.readFileSync(journal, 'utf8'), /"kind":"received"/);
  for (const text of [stderr, fs.readFileSync(journal, 'utf8'), fs.readFileSync(`${file}.db`, 'latin1')]) {
    for (const secret of [org.password, org.clientSecret, `${org.orgId.slice(0, 15)}!`]) assert.ok(!text.includes(secret), secret);
  }
});

test('a mistake in the file is refused with its place, before anything connects', async (t) => {
  const org = await serve(t);
  const refused = async (content, pattern, env = environment(org)) => {
    const { status, stderr } = await orgsim(['send', sendFile(t, content)], { env });
    assert.equal(status, 2, stderr);
    assert.match(stderr, /sender\.yaml:\d+:\d+: /);
    assert.match(stderr, pattern);
    assert.doesNotMatch(stderr, /typed-in-secret/);
  };
  await refused({ sender: { channelName: ORDERS }, stat: 'x.db' }, /did you mean "state"/);
  await refused({ sender: { channelName: ORDERS, clientCredential: 'typed-in-secret' } }, /not the alias of a deployed credential/);
  await refused({ sender: EXPORT }, /needs "scheduler"/);
  assert.deepEqual(await org.journal('request'), []);
});

test('a second process on one state is refused, and the first goes on', async (t) => {
  const [org, { url, accepted }] = await Promise.all([serve(t), target(t)]);
  const file = sendFile(t, { sender: { channelName: ORDERS, replayIdApproach: 'earliest' }, targetUrl: url });
  await sending(t, [file], environment(org));
  const second = await orgsim(['send', file], { env: environment(org) });
  assert.equal(second.status, 3);
  assert.match(second.stderr, /another process is using it/);
  await publish(org, 'one');
  await until(() => accepted.length === 1);
});

test('a state that can no longer be written ends the run, and the next one loses nothing', async (t) => {
  const [org, { url, accepted }] = await Promise.all([serve(t), target(t)]);
  const file = sendFile(t, { sender: { channelName: ORDERS, replayIdApproach: 'earliest' }, targetUrl: url });
  await publish(org, 'A-${n}', 100);
  const limited = ['-c', 'trap "" XFSZ; ulimit -f 200; exec "$@"', 'bash', program, 'send', file];
  const { status, stderr } = await launch('bash', limited, { env: environment(org) }).done;
  assert.equal(status, 3, stderr);
  assert.match(stderr, /cannot keep the sender's state/);
  assert.ok(accepted.length < 100);

  const again = await sending(t, [file], environment(org));
  await until(() => refs(accepted).includes('A-100'));
  again.kill();
  await again.done;
  await orgsim(['resend', file, '--all'], { env: environment(org) });
  assert.equal(new Set(refs(accepted)).size, 100);
});

test('a stop waits for the message under way, and a second signal keeps it in the log', async (t) => {
  let calls = 0;
  const [org, { url }] = await Promise.all([serve(t), target(t, () => new Promise(() => calls++))]);
  const file = sendFile(t, { sender: { channelName: ORDERS, replayIdApproach: 'earliest' }, targetUrl: url });
  await publish(org, 'hanging');
  const child = await sending(t, [file], environment(org));
  await until(() => calls === 1);
  child.kill('SIGTERM');
  await until(() => child.err.includes('Stopping'));
  assert.equal(child.exitCode, null);
  child.kill('SIGTERM');
  assert.equal((await child.done).signal, 'SIGTERM');
  assert.match((await orgsim(['resend', file, '--all', '--show'], { env: environment(org) })).stdout, /"hanging"/);
});

test('--once says with its status that a position has expired, and takes what the org still has', async (t) => {
  const managed = { subscriptionModel: 'salesforce-managed', managedSubscriptionName: 'AccountChangesToCustomerMaster' };
  const story = async (settings) => {
    const [org, { url, accepted }] = await Promise.all([serve(t), target(t)]);
    await org.steps({ define: { managedSubscriptions: { [managed.managedSubscriptionName]: { errorRecoveryReplay: 'LATEST' } } } });
    const file = sendFile(t, { sender: { ...settings, operation: 'polling', pollWaitTime: 1000 }, targetUrl: url });
    const once = async (...steps) => {
      for (const step of steps) await org.steps(step);
      return (await orgsim(['send', '--once', file], { env: environment(org) })).status;
    };
    const create = (Name) => ({ create: { object: 'Account', fields: { Name } } });
    const statuses = [await once(), await once(create('first')), await once({ advance: '73h' }), await once(create('second'))];
    assert.deepEqual(statuses, [0, 0, 1, 0]);
    assert.deepEqual(accepted.map((body) => JSON.parse(body).data.payload.Name), ['first', 'second']);
  };
  await Promise.all([story(managed), story({ channelName: '/data/AccountChangeEvent' })]);
});

test('--once exits with 1 when it skips an event that cannot be decoded', async (t) => {
  const org = await serve(t);
  const file = sendFile(t, { sender: { channelName: ORDERS, replayIdApproach: 'earliest', operation: 'polling', pollWaitTime: 1000 } });
  await org.steps({ emit: { channel: ORDERS, truncate: 3 } }, { publish: { channel: ORDERS } });
  const { status, stderr } = await orgsim(['send', '--once', file], { env: environment(org) });
  assert.match(stderr, /UNDECODABLE_EVENT[^]*Run completed: 1 record in 1 message,/);
  assert.equal(status, 1);
});

test('--once runs the query now, and its exit status says whether everything arrived', async (t) => {
  const [org, { url, accepted }] = await Promise.all([serve(t), target(t)]);
  const file = sendFile(t, { sender: { ...EXPORT, processingPackageSize: 'custom' }, targetUrl: url });
  await org.steps({ create: { object: 'Account', count: 120, fields: { Name: 'Elbtal ${n}' } } });
  const once = () => orgsim(['send', '--once', file], { env: environment(org) });
  assert.equal((await once()).status, 0);
  assert.deepEqual(accepted.map((body) => JSON.parse(body).QueryResult.Account.length), [50, 50, 20]);

  await org.steps({ fault: { at: 'rest.query', error: 'QUERY_TIMEOUT' } });
  const failed = await once();
  assert.equal(failed.status, 1);
  assert.match(failed.stderr, /Run failed: 0 records.*QUERY_TIMEOUT/);
});

test('a definite refusal of the first sign-in ends send, and says what to change', async (t) => {
  const org = await serve(t);
  const refused = async (sender, env, pattern) => {
    const before = (await org.journal('request')).length;
    const { status, stderr } = await orgsim(['send', sendFile(t, { sender })], { env: { ...environment(org), ...env } });
    assert.match(stderr.trim().split('\n').at(-1), pattern);
    assert.doesNotMatch(stderr, /Trying again/);
    assert.equal(status, 2);
    assert.equal((await org.journal('request')).length, before + 1);
  };
  await refused({ channelName: ORDERS }, { ORGSIM_PASSWORD: 'wrong' }, /authentication failure.*Username-Password Flows/);
  await refused({ ...EXPORT, scheduler: { every: '1h' } }, { ORGSIM_CLIENT_SECRET: 'wrong' }, /Check the consumer secret/);
  await org.steps({ define: { myDomain: false } });
  await refused({ channelName: ORDERS, oauth2Flow: 'client-credentials' }, {}, /set `loginUrl` to .*my\.salesforce\.com/);

  await org.steps({ fault: { at: 'oauth.token', error: 'login-rate-exceeded' } });
  await sending(t, [sendFile(t, { sender: { channelName: ORDERS } })], environment(org));
});
