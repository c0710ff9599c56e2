// The npm Pub/Sub client as a consumer that turns each event into JSON. It prints how many it has had after every ROUND.
import { createRequire } from 'node:module';

const client = createRequire(import.meta.url)('salesforce-pubsub-api-client');
const { ORGSIM_LOGIN_URL, ORGSIM_CLIENT_ID, ORGSIM_CLIENT_SECRET, ORGSIM_PUBSUB_TLS_ENDPOINT, ORGSIM_CHANNEL, ROUND } = process.env;

const consumer = new (client.default ?? client)(
  {
    authType: 'oauth-client-credentials',
    loginUrl: ORGSIM_LOGIN_URL,
    clientId: ORGSIM_CLIENT_ID,
    clientSecret: ORGSIM_CLIENT_SECRET,
    pubSubEndpoint: ORGSIM_PUBSUB_TLS_ENDPOINT,
    rejectUnauthorizedSsl: false,
  },
  { debug() {}, info() {}, warn() {}, error: console.error },
);
await consumer.connect();

let count = 0;
await consumer.subscribeFromEarliestEvent(ORGSIM_CHANNEL, (/** @type {unknown} */ _, /** @type {string} */ type, /** @type {object} */ event) => {
  if (type !== 'event') return;
  JSON.stringify(event, (_key, value) => (typeof value === 'bigint' ? String(value) : value));
  if (++count % Number(ROUND) === 0) console.log(count);
});
