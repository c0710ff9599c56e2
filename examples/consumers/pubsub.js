// An at-least-once consumer of platform or change events, on the npm Pub/Sub client.
//
//   orgsim conform --features pubsub,cdc -- node examples/consumers/pubsub.js
import { EventEmitter, on } from 'node:events';
import PubSubApiClient from 'salesforce-pubsub-api-client';
import { handOn, keepSubscribed, position, setting } from './support.js';

const channel = setting('CHANNEL');

// Salesforce sends a keep-alive at least every 270 s.
const SILENCE_MS = 280_000;

// The library decodes responses side by side, so one that waits for a schema can be overtaken. Asking for one
// event at a time keeps the order, and never takes in more than the target can.
const BATCH = 1;

const quiet = { debug() {}, info() {}, warn() {}, error() {} };

async function connect() {
  const client = new PubSubApiClient(
    {
      authType: 'oauth-client-credentials',
      loginUrl: setting('LOGIN_URL'),
      clientId: setting('CLIENT_ID'),
      clientSecret: setting('CLIENT_SECRET'),
      pubSubEndpoint: setting('PUBSUB_TLS_ENDPOINT'),
      // The library cannot be given another certificate authority. Leave this line out for a real org.
      rejectUnauthorizedSsl: false,
    },
    quiet,
  );
  await client.connect();
  return client;
}

/**
 * Reports an event that will never decode. Any other error ends the subscription.
 * @param {any} error
 */
async function reportOrThrow(error) {
  if (String(error.metadata?.get('error-code')).endsWith('replayid.corrupted')) position.forget();
  const brokenPayload = error.event && !/^Failed to (load schema|retrieve)/.test(error.cause.message);
  if (!brokenPayload) throw error;
  await handOn({ undecodable: error.replayId });
}

async function subscribe() {
  const client = await connect();
  const inbox = new EventEmitter();
  const silence = new AbortController();
  const watchdog = setTimeout(() => silence.abort(), SILENCE_MS);
  const news = on(inbox, 'news', { signal: silence.signal });

  /** @type {(info: unknown, type: string, data?: unknown) => void} */
  const callback = (_info, type, data) => {
    // Closing any earlier would leave the stream's last error without a listener.
    if (type === 'grpcStatus') setImmediate(() => client.close());
    watchdog.refresh();
    inbox.emit('news', type, data);
  };
  const from = position.read();
  if (from === undefined) client.subscribeFromEarliestEvent(channel, callback, BATCH);
  else client.subscribeFromReplayId(channel, callback, BATCH, from);

  for await (const [type, data] of news) {
    if (type === 'grpcStatus') return;
    if (type !== 'event' && type !== 'error') continue;
    await (type === 'event' ? handOn(data) : reportOrThrow(data));
    position.save(data.replayId);
    client.requestAdditionalEvents(channel, BATCH);
  }
}

await keepSubscribed(subscribe);
