import { setTimeout as sleep } from 'node:timers/promises';
import { call, flaw, post, sender, session, settings } from './common.js';

const DAY_MS = 86_400_000;

/** The next time that the clock on the wall shows the scheduler's. Where that is missing, Date takes a later one. */
function nextRun() {
  const [hour, minute] = (sender.scheduler.daily ?? '02:30').split(':').map(Number);
  const now = new Date();
  for (let day = now.getDate(); ; day++) {
    const run = new Date(now.getFullYear(), now.getMonth(), day, hour, minute);
    if (run > now && !(flaw('missing-hour-skipped') && run.getHours() !== hour)) return run;
  }
}

async function exportSince(since) {
  session.forget();
  const { access_token, instance_url } = await session.get();
  const query = `${settings.query} WHERE SystemModstamp >= ${new Date(since).toISOString().slice(0, 19)}Z`;
  for (let path = `/services/data/v62.0/query?q=${encodeURIComponent(query)}`; path; ) {
    const reply = await call(instance_url + path, { method: 'GET', headers: { authorization: `Bearer ${access_token}` } });
    if (reply.status !== 200) throw new Error(reply.text);
    await post(reply.text);
    path = JSON.parse(reply.text).nextRecordsUrl;
  }
}

let watermark = 0;

/** Exports what has changed, each night, and never at its start. */
export async function consume() {
  const run = nextRun();
  while (Date.now() < run) await sleep(run - Date.now());
  await exportSince(flaw('last-24-hours') ? run - DAY_MS : watermark);
  watermark = Number(run);
}
