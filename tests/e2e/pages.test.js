// The HTML report and the console, in headless Chromium. SCREENSHOTS=DIR keeps pictures of them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { openChromium } from './chromium.js';
import { orgsim, scratch, serve } from './support.js';

const MARKUP = '</script><img src=x onerror=document.title=1><b>bold</b>';
const browser = await openChromium();
after(() => browser.close());

async function open(t, url) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  page.setDefaultTimeout(30_000);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('request', (request) => /^(file|data|blob):/.test(request.url()) || request.url().startsWith(url) || faults.push(request.url()));
  t.after(() => assert.deepEqual(faults, []));
  await page.goto(url);
  return page;
}

async function photograph(page, name) {
  for (const colorScheme of process.env.SCREENSHOTS ? ['dark', 'light'] : []) {
    await page.emulateMedia({ colorScheme });
    await page.waitForTimeout(200);
    await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`), fullPage: true });
  }
}

async function report(t, scenario) {
  const folder = scratch(t, { 'story.yaml': JSON.stringify(scenario) });
  await orgsim(['run', 'story.yaml', '--report', 'out'], { cwd: folder });
  fs.renameSync(path.join(folder, 'out/index.html'), path.join(folder, 'alone.html'));
  fs.rmSync(path.join(folder, 'out'), { recursive: true });
  return open(t, pathToFileURL(path.join(folder, 'alone.html')).href);
}

test('the report explains a loss, and markup in a field stays text', async (t) => {
  const page = await report(t, {
    name: `A lost change ${MARKUP}`,
    sender: { eventType: 'change-data-capture', channelName: '/data/AccountChangeEvent' },
    steps: [
      { start: {} },
      { fault: { at: 'target', reply: { status: 503 } } },
      { create: { object: 'Account', fields: { Name: MARKUP } } },
      { create: { object: 'Account', fields: { Name: 'Elbtal' } } },
      { expect: { target: 2 } },
    ],
  });
  await page.getByRole('heading', { name: '1 scenario failed' }).waitFor();
  await page.getByRole('link', { name: `A lost change ${MARKUP}` }).click();
  await page.locator('.mark.fault.in-target').waitFor();
  assert.match(await page.locator('.callout.failed').first().innerText(), /story\.yaml:1/);

  await page.locator('.row.outcome', { hasText: 'dropped' }).click();
  assert.match(await page.locator('.why').innerText(), /position/);
  assert.ok((await page.locator('.detail pre').innerText()).includes(MARKUP));
  assert.equal(await page.locator('img, main b').count(), 0);
  assert.equal(await page.title(), 'orgsim report');
});

test('a long timeline draws only the rows in view, and can be searched', async (t) => {
  const page = await report(t, {
    name: 'Many',
    sender: { eventType: 'platform-event', channelName: '/event/Order__e' },
    steps: [{ start: {} }, { publish: { channel: '/event/Order__e', count: 1000, fields: { Ref__c: 'R-${n}-' } } }, { expect: { target: 1000 } }],
  });
  await page.getByRole('link', { name: 'Many' }).click();
  await page.locator('.row.lanes').first().waitFor();
  assert.ok((await page.locator('.row').count()) < 50);
  await page.getByRole('searchbox').fill('R-777-');
  await page.locator('.row .in-target').click();
  assert.match(await page.locator('.detail pre').innerText(), /"Ref__c": "R-777-"/);
});

test('the requirement matrix leads to the scenarios', async (t) => {
  const folder = scratch(t);
  await orgsim(['run', '--filter', 'customer-master', '--report', folder]);
  const page = await open(t, pathToFileURL(path.join(folder, 'index.html')).href);
  await photograph(page, 'report');
  await page.getByRole('tab', { name: 'Requirements' }).click();
  await photograph(page, 'requirements');
  await page.locator('a.square.passed').first().click();
  await page.getByRole('heading', { name: 'Timeline' }).waitFor();
});

test("the tutorial's exercise in the console, saved as a scenario that runs", async (t) => {
  const org = await serve(t);
  const page = await open(t, org.controlUrl);
  const tab = (name) => page.getByRole('tab', { name }).click();
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  await page.getByText(org.clientId).waitFor();
  await photograph(page, 'console-start');

  await tab('Records');
  await press('Create');
  await page.getByText('Created the Account.').waitFor();
  await tab('Sender');
  await press('Start');
  await page.getByText('lag 0').waitFor();
  await tab('Records');
  await tab('Target calls');
  await page.getByLabel('Phone of Elbtal Baustoffhandel').fill('+49-30-555-0900');
  await press('Save');
  await page.locator('.call', { hasText: '"Phone": "+49-30-555-0900"' }).waitFor();
  await press('Clear');
  await page.locator('.call', { hasText: '"Phone": null' }).waitFor();
  assert.equal(await page.locator('.call').count(), 2);
  await photograph(page, 'console');

  const [download] = await Promise.all([page.waitForEvent('download'), press('Save as scenario')]);
  const folder = scratch(t);
  await download.saveAs(path.join(folder, 'saved.yaml'));
  const { status, stdout, stderr } = await orgsim(['run', 'saved.yaml', '--report', 'out'], { cwd: folder });
  assert.equal(status, 0, stdout + stderr);
  assert.deepEqual(JSON.parse(fs.readFileSync(path.join(folder, 'out/results.json'))).scenarios[0].fates.delivered, 2);
});

test('the console queries, publishes, arms a fault and moves the clock', async (t) => {
  const org = await serve(t);
  await org.steps({ create: { object: 'Account', fields: { Name: MARKUP } } });
  const page = await open(t, org.controlUrl);
  const act = async (tab, button, outcome) => {
    await page.getByRole('tab', { name: tab }).click();
    await page.getByRole('button', { name: button, exact: true }).click();
    await page.getByText(outcome).locator('visible=true').first().waitFor();
  };

  await act('SOQL', 'Run', MARKUP);
  await page.getByLabel('SOQL').fill('SELECT Nmae FROM Account');
  await act('SOQL', 'Run', "No such column 'Nmae'");
  await act('Publish', 'Publish', 'Published 1 event');
  await act('Faults and clock', 'Arm', 'The fault is armed.');
  await act('Faults and clock', 'Advance', 'Moved on by 73h.');
  await photograph(page, 'console-faults');

  assert.equal((await fetch(org.targetUrl, { method: 'POST', body: '{}' })).status, 500);
  await page.locator('.mark.fault').waitFor();
  assert.ok(Date.parse((await org.journal('call'))[0].at) > Date.now() + 72 * 3600_000);
  assert.equal(await page.locator('img, main b').count(), 0);
});
