// How `orgsim send` reaches its peers: proxies, authorities, its own certificate, and a lack of descriptors.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import test from 'node:test';

import { endpointOf } from './flow-support.js';
import { environment, ORDERS, sendFile, sending } from './send-support.js';
import { launch, orgsim, program, scratch, serve, start, until } from './support.js';

const EXPORT = { processingMode: 'schedule', integration: 'SAP', interface: 'AccountExport' };

/** A proxy that tunnels to this machine, whatever the host. `seen` has what it was asked for. */
async function proxy(t) {
  const seen = [];
  const server = http.createServer((request, reply) => (seen.push(request.url), reply.writeHead(502).end()));
  server.on('connect', (request, client) => {
    seen.push(request.url);
    const far = net.connect(Number(request.url.split(':')[1]), '127.0.0.1', () => {
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(far).pipe(client);
    });
    for (const socket of [client, far]) socket.on('error', () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { seen, env: { http_proxy: url, https_proxy: url, no_proxy: '', NO_PROXY: '' } };
}

test('a login under .localhost does not pass through a proxy', async (t) => {
  const [org, { seen, env }] = await Promise.all([serve(t), proxy(t)]);
  for (const host of ['org.localhost', 'Org.LOCALHOST', 'org%2Elocalhost']) {
    const file = sendFile(t, { sender: { ...EXPORT, loginUrl: org.loginUrl.replace(/\/\/[^:]+/, `//${host}`) } });
    await orgsim(['send', '--once', file], { env: { ...environment(org), ...env } });
  }
  assert.deepEqual(seen, []);
  assert.ok((await org.journal('login')).length >= 2);
});

test('Pub/Sub goes through https_proxy, and never round one that it cannot use', async (t) => {
  const [org, { seen, env }] = await Promise.all([serve(t, ['--hostname', 'org.test']), proxy(t)]);
  const file = () => sendFile(t, { sender: { channelName: ORDERS } });
  assert.match(org.pubsubTlsEndpoint, /^org\.test:/);
  await sending(t, [file()], { ...environment(org), ...env });
  assert.ok(seen.includes(org.pubsubTlsEndpoint), seen.join());

  const local = { ORGSIM_LOGIN_URL: org.tlsLoginUrl.replace('org.test', 'localhost') };
  const socks = { https_proxy: env.https_proxy.replace('http', 'socks5') };
  await sending(t, [file()], { ...environment(org), ...env, ...local, ...socks }, 'only an http:// proxy');
});

test('caFile adds to the authorities of the system', async (t) => {
  const [org, other] = await Promise.all([serve(t), serve(t)]);
  for (const [added, system] of [[org, other], [other, org]]) {
    const env = { ...environment(org), ORGSIM_CA_FILE: added.caFile, SSL_CERT_FILE: system.caFile };
    await sending(t, [sendFile(t, { sender: { channelName: ORDERS } })], env);
  }
  await sending(t, [sendFile(t, { sender: { channelName: ORDERS } })], { ...environment(org), SSL_CERT_FILE: '' });
  const file = sendFile(t, { sender: { channelName: ORDERS }, caFile: 'ca.pem' }, { 'ca.pem': 'no certificate' });
  const { status, stderr } = await orgsim(['send', file], { env: environment(org) });
  assert.match(stderr, /ca\.pem: there is no PEM certificate/);
  assert.equal(status, 2);
});

test('an https flow speaks TLS with the certificate that it is given', async (t) => {
  const data = scratch(t);
  const org = await serve(t, ['--data', data]);
  const holdsKey = (name) => name.endsWith('.pem') && fs.readFileSync(path.join(data, name), 'utf8').includes('PRIVATE KEY');
  const keys = { sender: { https: '/notes' }, flow: { steps: [] } };
  const file = sendFile(t, { ...keys, certificateFile: path.join(data, fs.readdirSync(data).find(holdsKey)) });
  const address = await endpointOf(start(t, ['send', file], { env: environment(org) }));
  const request = https.request(address, { method: 'POST', ca: fs.readFileSync(org.caFile) }).end('hello');
  const [reply] = await once(request, 'response');
  assert.deepEqual([reply.statusCode, String(await once(reply, 'data'))], [200, 'hello']);

  const keyless = await orgsim(['send', sendFile(t, { ...keys, certificateFile: org.caFile })], { env: environment(org) });
  assert.match(keyless.stderr, /must be a PEM certificate and its key/);
  assert.equal(keyless.status, 2);
});

test('running out of descriptors is an error, and no abort', async (t) => {
  const org = await serve(t);
  const limited = (limit, ...args) =>
    launch('bash', ['-c', `ulimit -n ${limit}; exec "$@"`, 'bash', program, ...args], { env: environment(org) });
  const channels = Array.from({ length: 30 }, (_, n) => ({ name: `c${n}`, channelName: ORDERS }));
  const sender = limited(40, 'send', sendFile(t, { sender: channels }));
  t.after(() => sender.kill('SIGKILL'));
  await until(() => sender.err.includes('ulimit -n') || sender.signalCode || sender.exitCode !== null);
  sender.kill();
  assert.equal((await sender.done).status, 0, sender.err);

  const scenario = { sender: channels, steps: [{ start: {} }, { expect: { target: 0 } }] };
  const { status, stdout, stderr } = await limited(40, 'run', '-j', '1', sendFile(t, scenario)).done;
  assert.match(stdout + stderr, /run out of file descriptors/);
  assert.equal(status, 3);
});
