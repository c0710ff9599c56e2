// Bulk API 2.0: a load with change events on, and a query job over all that it wrote.
import assert from 'node:assert/strict';

import { measure, memoryMb, serve } from '../support.js';

const JOB_RECORDS = 250_000;

/** @param {import('../support.js').Bench} bench */
export default async function bulk(bench) {
  const count = bench.quick ? 1000 : 1_000_000;
  const org = await serve(bench);
  await org.steps({ define: { timeouts: { bulkBatch: '1ms' } } });
  const headers = { Authorization: `Bearer ${await org.token()}` };
  /** @param {string} url */
  const finish = async (url) => {
    for (;;) {
      const job = (await org.rest('GET', url)).body;
      if (job.state === 'JobComplete') return job;
      assert.notEqual(job.state, 'Failed');
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  };

  const load = await measure(org.child.pid, async () => {
    for (let first = 0; first < count; first += JOB_RECORDS) {
      const rows = Array.from({ length: Math.min(JOB_RECORDS, count) }, (_, i) => `Customer ${first + i},+49-30-${i},Dresden\n`);
      const job = (await org.rest('POST', '/jobs/ingest', { object: 'Account', operation: 'insert' })).body;
      await fetch(`${org.loginUrl}/${job.contentUrl}`, { method: 'PUT', headers, body: `Name,Phone,BillingCity\n${rows.join('')}` });
      await org.rest('PATCH', `/jobs/ingest/${job.id}`, { state: 'UploadComplete' });
      assert.equal((await finish(`/jobs/ingest/${job.id}`)).numberRecordsFailed, 0);
    }
  });
  const many = count.toLocaleString('en');
  bench.row({ work: `Bulk insert of ${many} records, with change events`, ours: load.cpuMicros / count, unit: 'µs CPU a record', under: 12 });

  const before = memoryMb(org.child.pid);
  let most = before;
  const read = await measure(org.child.pid, async () => {
    const query = 'SELECT Id, Name, Phone, BillingCity, CreatedDate FROM Account';
    const url = `/services/data/v62.0/jobs/query/${(await org.rest('POST', '/jobs/query', { operation: 'query', query })).body.id}`;
    await finish(url);
    let seen = 0;
    for (let locator = ''; locator !== 'null';) {
      const page = await fetch(`${org.loginUrl}${url}/results?locator=${locator}`, { headers: { ...headers, 'Accept-Encoding': 'identity' } });
      most = Math.max(most, memoryMb(org.child.pid));
      seen += (await page.text()).split('\n').length - 2;
      locator = page.headers.get('Sforce-Locator') ?? 'null';
    }
    assert.equal(seen, count);
  });
  bench.row({ work: `Bulk query of ${many} records`, ours: read.cpuMicros / count, unit: 'µs CPU a record', note: `${(most - before).toFixed(0)} MB more memory` });
}
