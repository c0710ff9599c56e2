import { call, flaw, handle, position, session, settings } from './common.js';
import { fetchAll, fillGap } from './reconcile.js';

const POLL_TIMEOUT_MS = 130_000;

const { channel } = settings;
let handshakes = 0;

function refusal(reply) {
  const reason = reply.ext?.sfdc?.failureReason ?? reply.error ?? 'disconnected';
  return Object.assign(new Error(reason), { unauthenticated: reason.startsWith('401'), advice: reply.advice?.reconnect });
}

async function openClient() {
  const { access_token, instance_url } = await session.get();
  const cookies = new Map();
  const client = {};
  const send = async (message) => {
    const reply = await call(`${instance_url}/cometd/62.0`, {
      headers: { 'content-type': 'application/json', authorization: `Bearer ${access_token}`, cookie: [...cookies.values()].join('; ') },
      body: JSON.stringify([{ ...client, ...message }]),
      signal: flaw('silence-unnoticed') ? undefined : AbortSignal.timeout(POLL_TIMEOUT_MS),
    });
    if (!flaw('cookies-not-returned'))
      for (const cookie of reply.headers['set-cookie'] ?? []) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    return JSON.parse(reply.text);
  };
  const [reply] = await send({ channel: '/meta/handshake', version: '1.0', supportedConnectionTypes: ['long-polling'] });
  if (!reply.successful) throw refusal(reply);
  client.clientId = reply.clientId;
  handshakes++;
  return send;
}

async function subscribe(send) {
  if (flaw('no-resubscribe') && handshakes > 1) return;
  const saved = flaw('ids-in-32-bits') ? position.value | 0 || null : position.value;
  const from = flaw('restarts-at-latest') ? -1 : (saved ?? -2);
  const replay = flaw('replay-map-emptied') && handshakes > 1 ? {} : { [channel]: from };
  const [reply] = await send({ channel: '/meta/subscribe', subscription: channel, ext: { replay } });
  if (reply.successful || flaw('subscribe-reply-ignored')) return;
  if (reply.error.includes('you provided was invalid')) {
    if (flaw('reconciles') && !flaw('expiry-not-fetched')) await fetchAll();
    position.save(null);
  }
  throw refusal(reply);
}

export async function consume() {
  const send = await openClient();
  try {
    await subscribe(send);
    for (;;) {
      const messages = await send({ channel: '/meta/connect', connectionType: 'long-polling' });
      const events = messages.filter((message) => message.data).map((message) => message.data);
      for (const data of events) {
        if (flaw('ids-compared-as-text') && String(data.event.replayId) <= String(position.value ?? '')) continue;
        if (flaw('reconciles')) await fillGap(data.payload?.ChangeEventHeader ?? {});
        await handle(data, () => position.save((flaw('batch-position-saved-first') ? events.at(-1) : data).event.replayId));
      }
      const failure = messages.find((message) => message.successful === false);
      if (failure) throw refusal(failure);
    }
  } finally {
    await send({ channel: '/meta/disconnect' }).catch(() => {});
  }
}
