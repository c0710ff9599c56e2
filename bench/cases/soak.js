// Ten minutes of mixed load on one `serve`, and then an idle one. Events are kept for ten seconds, so that
// retained events stop growing too. It runs only when it is named.
import { setTimeout as sleep } from 'node:timers/promises';

import { measure, memoryMb, serve, wrk } from '../support.js';

const retention = { platformEvents: '10s', changeEvents: '10s', pushTopics: '10s' };

/** @param {import('../support.js').Bench} bench */
export default async function run(bench) {
  const org = await serve(bench, [], { timeout: 900_000 });
  const { pid } = org.child;
  const [, { ids }] = await org.steps({ define: { retention } }, { create: { object: 'Account', count: 3000, fields: { Name: 'A${n}' } } });
  const api = `${org.loginUrl}/services/data/v62.0`;
  const headers = { Authorization: `Bearer ${await org.token()}`, 'Content-Type': 'application/json' };
  const loads = [
    { url: `${api}/sobjects/Order__e`, method: 'POST', body: '{"Ref__c":"A-1"}' },
    { url: `${api}/sobjects/Account/${ids[0]}`, method: 'PATCH', body: '{"Phone":"1"}' },
    { url: `${api}/query?q=SELECT+Id,Name+FROM+Account+LIMIT+50` },
    { url: `${org.tlsLoginUrl}/services/data/v62.0/sobjects/Account/describe` },
    { url: org.targetUrl, method: 'POST', body: '{"items":[]}' },
  ];

  const totalMs = bench.quick ? 1 : 600_000;
  const started = performance.now();
  /** @type {number[]} */
  const sizes = [];
  let requests = 0;
  while (performance.now() - started < totalMs) {
    for (const load of loads) requests += (await wrk(bench, pid, { ...load, headers, seconds: 2 })).requests;
    for (const transport of [{}, { transport: 'cometd' }]) {
      await org.steps(
        { start: { eventType: 'change-data-capture', channelName: '/data/AccountChangeEvent', ...transport } },
        { update: { record: ids.slice(0, 200), fields: { Phone: `${sizes.length}-${Object.keys(transport).length}` } } },
        { wait: '200ms' },
        { kill: {} },
      );
    }
    sizes.push(memoryMb(pid));
  }
  const fifth = Math.ceil(sizes.length / 5);
  const [early, late] = [sizes.slice(0, fifth), sizes.slice(-fifth)].map((part) => Math.max(...part));
  const note = `${early.toFixed(0)} MB in the first two minutes; ${requests.toLocaleString('en')} requests`;
  bench.row({ work: 'Memory in the last two of ten minutes of load', ours: late, unit: 'MB', note });

  await sleep(bench.quick ? 0 : 15_000);
  const idle = await measure(pid, () => sleep(bench.quick ? 100 : 10_000));
  bench.row({ work: '`serve`, idle after that', ours: idle.cpuMicros / idle.wallMs, unit: 'ms CPU a second' });
}
