// What a consumer that reconciles does about changes that it has no events for: it reads the records again.
import { setTimeout as sleep } from 'node:timers/promises';
import { call, flaw, post, session } from './common.js';

const [object, field] = (process.env.RECONCILED ?? 'Account.Name').split('.');

export async function api(method, path, body) {
  const { access_token, instance_url } = await session.get();
  const headers = { authorization: `Bearer ${access_token}`, 'content-type': 'application/json' };
  const reply = await call(`${instance_url}/services/data/v62.0/${path}`, { method, headers, body: JSON.stringify(body) });
  if (reply.status !== 200) throw Object.assign(new Error(reply.text), { unauthenticated: reply.status === 401 });
  return reply.text;
}

export async function fetchAll() {
  const { id } = JSON.parse(await api('POST', 'jobs/query', { operation: 'query', query: `SELECT Id, ${field} FROM ${object}` }));
  while (JSON.parse(await api('GET', `jobs/query/${id}`)).state !== 'JobComplete') await sleep(200);
  await post(await api('GET', `jobs/query/${id}/results`));
}

export async function fillGap({ changeType, recordIds }) {
  if (changeType === 'GAP_OVERFLOW' && !flaw('overflow-not-fetched')) await fetchAll();
  if (changeType === 'GAP_UPDATE' && !flaw('gap-not-fetched'))
    for (const id of recordIds) await post(await api('GET', `sobjects/${object}/${id}`));
}
