// The npm Pub/Sub client with nothing around it: one subscription with a callback, which closes the client
// when the stream ends.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import PubSubApiClient from 'salesforce-pubsub-api-client';

const { env } = process;
const file = `${env.ORGSIM_STATE_DIR}/replay-id`;

const client = new PubSubApiClient({
  authType: 'oauth-client-credentials',
  loginUrl: env.ORGSIM_LOGIN_URL,
  clientId: env.ORGSIM_CLIENT_ID,
  clientSecret: env.ORGSIM_CLIENT_SECRET,
  pubSubEndpoint: env.ORGSIM_PUBSUB_TLS_ENDPOINT,
  rejectUnauthorizedSsl: false,
});
await client.connect();

async function callback(_subscription, type, data) {
  if (type === 'error') console.error(`gRPC error: ${data.message}`);
  if (type === 'end') client.close();
  if (type !== 'event') return;
  const body = JSON.stringify(data, (_key, value) => (typeof value === 'bigint' ? String(value) : value));
  await fetch(env.ORGSIM_TARGET_URL, { method: 'POST', body });
  writeFileSync(file, String(data.replayId));
}

if (existsSync(file)) client.subscribeFromReplayId(env.ORGSIM_CHANNEL, callback, null, Number(readFileSync(file, 'utf8')));
else client.subscribeFromEarliestEvent(env.ORGSIM_CHANNEL, callback);
