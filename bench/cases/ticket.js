// import, explain and find, on a small capture and a large one.
import { scratch, timed } from '../support.js';

/** @param {number} n */
function message(n) {
  const payload = { CreatedDate: new Date(1767607200000 + n).toISOString(), Ref__c: `Order ${n}`, Qty__c: n };
  return JSON.stringify({ channel: '/event/Order__e', data: { payload, event: { replayId: n } } });
}

/** @param {import('../support.js').Bench} bench */
export default async function (bench) {
  for (const count of bench.quick ? [100] : [5_000, 50_000]) {
    const cwd = scratch(bench, { 'messages.jsonl': Array.from({ length: count }, (_none, n) => message(n + 1)).join('\n') });
    const importing = await timed(['import', 'messages.jsonl', '--out', 'ticket.yaml'], cwd);
    await timed(['run', 'ticket.yaml', '--report', '.'], cwd);
    const explaining = await timed(['explain', 'journals/ticket.jsonl', String(count)], cwd);
    bench.row({ work: `import ${count} messages`, ours: (1000 * importing) / count, unit: 'µs a message' });
    bench.row({ work: `explain one of ${count} events`, ours: (1000 * explaining) / count, unit: 'µs an event' });
  }
  bench.row({ work: 'find', ours: await timed(['find', 'The Replay ID validation failed']), unit: 'ms' });
}
