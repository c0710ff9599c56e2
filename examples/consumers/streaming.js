// An at-least-once consumer on the Streaming API (CometD), through jsforce.
//
//   orgsim conform --features cometd,cdc -- node examples/consumers/streaming.js
//
// Left alone, the client stops silently on some failures and skips events on others. So every failure ends it,
// and a new one subscribes from the saved position.
import { EventEmitter, on } from 'node:events';
import jsforce from 'jsforce';
import { handOn, keepSubscribed, position, setting } from './support.js';

const channel = setting('CHANNEL');
const EARLIEST = -2;

/** @type {import('jsforce').Connection | undefined} */
let connection;

async function logIn() {
  const fresh = new jsforce.Connection({
    version: '62.0',
    oauth2: { loginUrl: setting('LOGIN_URL'), clientId: setting('CLIENT_ID'), clientSecret: setting('CLIENT_SECRET') },
  });
  await fresh.authorize({ grant_type: 'client_credentials' });
  return fresh;
}

/**
 * A Faye extension that asks for the replay, and tells `inbox` of the first failure. From then on it lets
 * nothing pass but the goodbye, so that the client cannot recover on its own.
 * @param {EventEmitter} inbox
 */
function supervisor(inbox) {
  let ended = false;
  inbox.once('error', () => (ended = true));
  return {
    /** @type {(message: any, next: Function) => void} */
    outgoing(message, next) {
      if (message.channel === '/meta/subscribe') message.ext = { replay: { [channel]: position.read() ?? EARLIEST } };
      if (!ended || message.channel === '/meta/disconnect') next(message);
    },
    /** @type {(message: any, next: Function) => void} */
    incoming(message, next) {
      if (ended) return;
      if (message.successful === false || message.channel === '/meta/disconnect')
        inbox.emit('error', new Error(message.ext?.sfdc?.failureReason ?? message.error ?? 'disconnected'));
      else next(message);
    },
  };
}

async function subscribe() {
  connection ??= await logIn();
  const inbox = new EventEmitter().on('error', () => {});
  const events = on(inbox, 'event');
  /** @type {any} */
  const client = connection.streaming.createClient([supervisor(inbox)]);
  // A reply that was cut off may have carried events.
  client.on('transport:down', () => inbox.emit('error', new Error('the connection was lost')));
  client.subscribe(channel, (/** @type {unknown} */ data) => inbox.emit('event', data));

  try {
    for await (const [data] of events) {
      await handOn(data);
      position.save(data.event.replayId);
    }
  } catch (error) {
    if (/\b401::/.test(String(error))) connection = undefined;
    if (/400::The replayId \{/.test(String(error))) position.forget();
    throw error;
  } finally {
    client.disconnect();
  }
}

await keepSubscribed(subscribe);
