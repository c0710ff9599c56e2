// Writing and reading records over REST, and loading them from a file.
import assert from 'node:assert/strict';
import path from 'node:path';

import { cpuMicros, measure, memoryMb, scratch, serve, wrk } from '../support.js';

const V = '/services/data/v62.0';
const KEY = 'skyvvasolutions__ERP_DEBTOR_ID__c';
const COLLECTION = 200;

/** @param {number} n */
const account = (n) => ({ [KEY]: `ACC-${n}`, Name: `Customer ${n}`, Phone: `+49-30-${n}`, BillingCity: 'Dresden' });

/** @param {import('../support.js').Bench} bench */
async function requests(bench) {
  const org = await serve(bench);
  const headers = { Authorization: `Bearer ${await org.token()}`, 'Content-Type': 'application/json' };
  const { id } = (await org.rest('POST', '/sobjects/Account', account(0))).body;
  const compositeRequest = [
    { method: 'POST', url: `${V}/sobjects/Account`, referenceId: 'a', body: { Name: 'A' } },
    { method: 'POST', url: `${V}/sobjects/Contact`, referenceId: 'c', body: { LastName: 'C', AccountId: '@{a.id}' } },
  ];
  /** @type {[string, string, string, object?][]} */
  const loads = [
    ['Read a record', 'GET', `/sobjects/Account/${id}`],
    ['Update a record, with its change event', 'PATCH', `/sobjects/Account/${id}`, { Phone: '1' }],
    ['Describe Account', 'GET', '/sobjects/Account/describe'],
    ['Composite: an Account and its Contact', 'POST', '/composite', { allOrNone: true, compositeRequest }],
  ];
  for (const [work, method, url, body] of loads) {
    const load = { url: org.loginUrl + V + url, method, headers, body: JSON.stringify(body), seconds: 1 };
    const { microsEach } = await wrk(bench, org.child.pid, load);
    bench.row({ work, ours: microsEach, unit: 'µs CPU a request' });
  }
}

/**
 * @param {import('../support.js').Bench} bench
 * @param {number} count
 */
async function formulas(bench, count) {
  const org = await serve(bench);
  const Won__c = { rollUp: { object: 'Opportunity', lookup: 'AccountId', function: 'sum', field: 'Amount' } };
  const Label__c = { type: 'text', formula: "Account.Name & ': ' & TEXT(ROUND(Amount * 1.19, 2))" };
  const validationRules = { Positive: { formula: 'Amount < 0' } };
  const define = { objects: { Account: { fields: { Won__c } }, Opportunity: { fields: { Label__c }, validationRules } } };
  await org.steps({ define }, { create: { object: 'Account', fields: { Name: 'A' } } });
  const fields = { Name: 'O', StageName: 'Prospecting', CloseDate: '2026-01-01', Amount: '${n}', Account: { Name: 'A' } };
  const written = await measure(org.child.pid, () => org.steps({ create: { object: 'Opportunity', count, fields } }));
  bench.row({ work: 'Create a record with a validation rule and a roll-up', ours: written.cpuMicros / count, unit: 'µs CPU a record' });
  const soql = encodeURIComponent("SELECT COUNT() FROM Opportunity WHERE Label__c = 'A: 119'");
  const read = await measure(org.child.pid, () => org.rest('GET', `/query?q=${soql}`));
  assert.equal(read.result.body.totalSize, 1);
  bench.row({ work: 'Filter by a formula that reads a parent', ours: read.cpuMicros / count, unit: 'µs CPU a record' });
}

/**
 * @param {import('../support.js').Bench} bench
 * @param {number} count
 */
async function upserts(bench, count) {
  const org = await serve(bench);
  const headers = { Authorization: `Bearer ${await org.token()}`, 'Content-Type': 'application/json' };
  for (const created of [true, false]) {
    const cost = await measure(org.child.pid, async () => {
      for (let first = 0; first < count; first += COLLECTION) {
        const records = Array.from({ length: Math.min(COLLECTION, count - first) }, (_, i) => ({
          attributes: { type: 'Account' },
          ...account(first + i),
          Site: String(created),
        }));
        const url = `${org.loginUrl}${V}/composite/sobjects/Account/${KEY}`;
        const reply = await fetch(url, { method: 'PATCH', headers, body: JSON.stringify({ records }) });
        const results = /** @type {{success: boolean, created: boolean}[]} */ (await reply.json());
        assert.ok(results.every((result) => result.success && result.created === created));
      }
    });
    bench.row({
      work: `Upsert ${count.toLocaleString('en')} ${created ? 'new' : 'known'} records in collections`,
      ours: cost.cpuMicros / count,
      unit: 'µs CPU a record',
      note: `${(cost.cpuMicros / 1e6).toFixed(2)} s CPU, with change and PushTopic events`,
    });
  }
}

/**
 * @param {import('../support.js').Bench} bench
 * @param {number} count
 */
async function csv(bench, count) {
  const rows = Array.from({ length: count }, (_, n) => Object.values(account(n)).join());
  const folder = scratch(bench, {
    'org.yaml': 'extends: default\nrecordFiles: [Account.csv]\n',
    'Account.csv': `${Object.keys(account(0)).join()}\n${rows.join('\n')}\n`,
  });
  const org = await serve(bench, ['--org', path.join(folder, 'org.yaml')]);
  const ours = cpuMicros(org.child.pid) / count;
  assert.equal((await org.rest('GET', '/limits/recordCount?sObjects=Account')).body.sObjects[0].count, count);
  const note = `${memoryMb(org.child.pid).toFixed(0)} MB`;
  bench.row({ work: `Load ${count.toLocaleString('en')} records from CSV`, ours, unit: 'µs CPU a record', note });
}

/** @param {import('../support.js').Bench} bench */
export default async function records(bench) {
  await requests(bench);
  await formulas(bench, bench.quick ? 200 : 10_000);
  for (const count of bench.quick ? [400] : [13_826, 138_260]) await upserts(bench, count);
  for (const count of bench.quick ? [1000] : [100_000, 1_000_000]) await csv(bench, count);
}
