// import and explain, on a small capture and a large one; and find, on the tickets of tickets.tsv.
import fs from 'node:fs';
import path from 'node:path';

import { median, orgsim, root, scratch, timed } from '../support.js';

/** @param {number} n */
function message(n) {
  const payload = { CreatedDate: new Date(1767607200000 + n).toISOString(), Ref__c: `Order ${n}`, Qty__c: n };
  return JSON.stringify({ channel: '/event/Order__e', data: { payload, event: { replayId: n } } });
}

/** @param {import('../support.js').Bench} bench */
async function find(bench) {
  const lines = fs.readFileSync(path.join(root, 'bench/tickets.tsv'), 'utf8').trim().split('\n');
  const tickets = lines.filter((line) => line[0] !== '#').map((line) => line.split('\t'));
  for (const set of new Set(tickets.map(([name]) => name))) {
    const times = [];
    let right = 0;
    for (const [, text, answers] of tickets.filter(([name]) => name === set)) {
      const started = performance.now();
      const { stdout } = await orgsim(['find', '--limit', '3', '--', text]);
      times.push(performance.now() - started);
      right += Number(answers.split(' ').some((name) => stdout.includes(`/${name}.yaml`)));
    }
    const note = `right in the first three for ${right} of ${times.length}`;
    bench.row({ work: `find, ${set} tickets (median)`, ours: median(times), unit: 'ms', under: 20, note });
  }
}

/** @param {import('../support.js').Bench} bench */
export default async function (bench) {
  for (const count of bench.quick ? [100] : [5_000, 50_000]) {
    const messages = Array.from({ length: count }, (_none, n) => message(n + 1));
    const log = messages.map((text) => `10:00:01 INFO ${JSON.stringify({ level: 'info', msg: `Received ${text}` })}`);
    const cwd = scratch(bench, { 'messages.jsonl': messages.join('\n'), 'client.log': log.join('\n') });
    const unwrapping = await timed(['import', 'client.log', '--out', 'log.yaml'], cwd);
    const importing = await timed(['import', 'messages.jsonl', '--out', 'ticket.yaml'], cwd);
    await timed(['run', 'ticket.yaml', '--report', '.'], cwd);
    const explaining = await timed(['explain', 'journals/ticket.jsonl', String(count)], cwd);
    bench.row({ work: `import ${count} messages`, ours: (1000 * importing) / count, unit: 'µs a message' });
    bench.row({ work: `import ${count} messages escaped in a log`, ours: (1000 * unwrapping) / count, unit: 'µs a message' });
    bench.row({ work: `explain one of ${count} events`, ours: (1000 * explaining) / count, unit: 'µs an event' });
  }
  await find(bench);
}
