import { setTimeout as sleep } from 'node:timers/promises';
import { call, flaw, post, session, settings } from './common.js';

/** Exports the query's rows once, and then has nothing more to do. */
export async function consume() {
  const { access_token, instance_url } = await session.get();
  let path = `/services/data/v62.0/query?q=${encodeURIComponent(settings.query)}`;
  while (path) {
    const reply = await call(instance_url + path, { method: 'GET', headers: { authorization: `Bearer ${access_token}` } });
    if (reply.status !== 200 && flaw('query-error-is-the-end')) break;
    if (reply.status !== 200) throw Object.assign(new Error(reply.text), { unauthenticated: reply.status === 401 });
    await post(reply.text);
    path = flaw('next-page-not-followed') ? null : JSON.parse(reply.text).nextRecordsUrl;
  }
  await sleep(1e9);
}
