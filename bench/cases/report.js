// The HTML report on many events, written and then opened in Chromium; and the requests behind the console.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

import { browsers } from '../../tests/e2e/browsers.js';
import { scratch, serve, timed, wrk } from '../support.js';

/** @param {number} count */
const orders = (count) => `name: Orders
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, count: ${count}, fields: {Ref__c: "r\${n}"}}
  - expect: {fates: {delivered: ${count}}}`;

/** @param {import('../support.js').Bench} bench */
export default async function run(bench) {
  const browser = await browsers.Chromium();
  bench.after(() => browser.close());
  for (const count of bench.quick ? [100] : [10_000, 100_000]) {
    const cwd = scratch(bench, { 'orders.yaml': orders(count) });
    const events = `${count.toLocaleString('en')} events`;
    const file = path.join(cwd, 'report/index.html');
    const runMs = await timed(['run', 'orders.yaml', '--report', 'report'], cwd);
    const note = `index.html is ${(fs.statSync(file).size / 1e6).toFixed(1)} MB`;
    bench.row({ work: `Run and report ${events}`, ours: (1000 * runMs) / count, unit: 'µs an event', note });

    const page = await browser.newPage();
    const started = performance.now();
    await page.goto(`${pathToFileURL(file)}#orders`);
    await page.locator('.row.lanes').first().waitFor({ timeout: 120_000 });
    const opened = performance.now();
    await page.getByLabel('Filter the entries').fill(`"r${count}"`);
    await page.locator('.row .mark', { hasText: `published event ${count} ` }).waitFor();
    const search = `a search takes ${Math.round(performance.now() - opened)} ms`;
    bench.row({ work: `Open that timeline of ${events}`, ours: (opened - started) / 1000, unit: 's', under: 1, note: search });
    await page.close();
  }

  const org = await serve(bench);
  await org.steps({ publish: { channel: '/event/Order__e', count: 10_000, fields: { Ref__c: 'r${n}' } } });
  for (const request of ['/state', '/fates', '/journal?after=9000&limit=100']) {
    const { microsEach } = await wrk(bench, org.child.pid, { url: org.controlUrl + request, seconds: 1 });
    bench.row({ work: `The console's \`GET ${request}\``, ours: microsEach, unit: 'µs CPU' });
  }
}
