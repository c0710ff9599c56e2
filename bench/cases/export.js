// A scheduled export by `orgsim send`, at two sizes: time should grow with the rows, and the sender's memory should not.
import assert from 'node:assert/strict';

import { cpuMicros, measure, memoryMb, scratch, serve, start, until } from '../support.js';

const SENDER = { processingMode: 'schedule', integration: 'SAP', interface: 'AccountExport' };
const QUERY = 'SELECT Id, Name, Phone, BillingCity, LastModifiedDate FROM Account';
const ROWS_PER_STEP = 100_000;

/**
 * The last figures that could be read before the process ended.
 * @param {import('node:child_process').ChildProcess} child
 */
async function usage(child) {
  const last = { peakMb: 0, cpuMs: 0 };
  const ended = () => {
    if (child.exitCode !== null || child.signalCode) return true;
    last.peakMb = memoryMb(Number(child.pid), 'peak') || last.peakMb;
    last.cpuMs = Math.max(last.cpuMs, cpuMicros(Number(child.pid)) / 1000);
    return false;
  };
  await until(ended, 'the end of the export', 240_000);
  return last;
}

/**
 * @param {import('../support.js').Bench} bench
 * @param {number} rows
 */
async function exportRows(bench, rows) {
  const org = await serve(bench);
  const skyvva = { SAP: { interfaces: { AccountExport: { query: QUERY } } } };
  await org.steps({ define: { skyvva, changeDataCapture: [], pushTopics: null } });
  const fields = { Name: 'Customer ${n}', Phone: '+49-30-${n}', BillingCity: 'Dresden' };
  for (let made = 0; made < rows; made += ROWS_PER_STEP) {
    const create = { object: 'Account', count: Math.min(rows, ROWS_PER_STEP), fields };
    await org.steps({ transaction: [{ create }] });
  }
  for (const payloadFormat of ['json', 'xml']) {
    const file = JSON.stringify({ sender: { ...SENDER, payloadFormat } });
    const cwd = scratch(bench, { 'org.json': org.child.out, 'send.yaml': file });
    const child = start(bench, ['send', '--once', 'send.yaml'], { cwd, env: { ORGSIM_SETTINGS: 'org.json' } });
    const cost = await measure(org.child.pid, () => usage(child));
    const { status, stderr } = await child.done;
    assert.equal(status, 0, stderr);
    assert.match(stderr, new RegExp(`\\b${rows}\\b`));
    const work = `Export ${rows} rows as ${payloadFormat.toUpperCase()}`;
    const note = `org ${(cost.cpuMicros / 1000).toFixed(0)} ms CPU, sender ${cost.result.cpuMs.toFixed(0)} ms CPU`;
    bench.row({ work, ours: (1000 * cost.wallMs) / rows, unit: 'µs a row', note });
    bench.row({ work: `${work}: the sender's peak`, ours: cost.result.peakMb, unit: 'MB' });
  }
}

/** @param {import('../support.js').Bench} bench */
export default async function (bench) {
  for (const rows of bench.quick ? [3000] : [100_000, 1_000_000]) await exportRows(bench, rows);
}
