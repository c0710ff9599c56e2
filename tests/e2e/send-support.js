// @ts-nocheck: tests carry no types.
// What the tests of `orgsim send` share: its file, its environment, and a target that counts.
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';

import { scratch, start, until } from './support.js';

export const ORDERS = '/event/Order__e';

/** The environment in which `send` reaches a served org over TLS, as its one user and app. */
export const environment = (org) => ({
  ORGSIM_LOGIN_URL: org.tlsLoginUrl,
  ORGSIM_PUBSUB_TLS_ENDPOINT: org.pubsubTlsEndpoint,
  ORGSIM_CA_FILE: org.caFile,
  ORGSIM_USERNAME: org.username,
  ORGSIM_PASSWORD: org.password,
  ORGSIM_CLIENT_ID: org.clientId,
  ORGSIM_CLIENT_SECRET: org.clientSecret,
  ORGSIM_TARGET_URL: org.targetUrl,
});

/** Writes a send file, beside any other `files`, and gives its path. */
export const sendFile = (t, content, files = {}) =>
  path.join(scratch(t, { 'sender.yaml': JSON.stringify(content, null, 1), ...files }), 'sender.yaml');

/** Starts `send`, and waits until its log has `text`. */
export async function sending(t, args, env, text = 'subscribed to') {
  const child = start(t, ['send', ...args], { env });
  await until(() => child.err.includes(text) || child.exitCode !== null, `"${text}" in the log`);
  if (!child.err.includes(text)) throw new Error(child.err);
  return child;
}

/** A target on loopback. `answer(body)` gives the status; `accepted` holds the bodies that got a 200. */
export async function target(t, answer = () => 200) {
  const accepted = [];
  const server = http.createServer((request, response) => {
    let body = '';
    request.setEncoding('utf8').on('data', (text) => (body += text));
    request.on('end', async () => {
      response.statusCode = await answer(body);
      if (response.statusCode === 200) accepted.push(body);
      response.end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => (server.closeAllConnections(), server.close()));
  return { url: `http://127.0.0.1:${server.address().port}/`, accepted };
}
