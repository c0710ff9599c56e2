// The HTML report, in headless Chromium and Firefox.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { MARKUP, faintTexts, inEachBrowser, unreadableTexts } from './pages-support.js';
import { orgsim, program, root, scratch, until } from './support.js';

const ORDERS = { channelName: '/event/Order__e' };
const orders = (count) => ({ publish: { channel: '/event/Order__e', count, fields: { Ref__c: 'R-${n}-' } } });
const cleanups = [];
after(() => cleanups.forEach((cleanup) => cleanup()));
const folder = scratch(
  { after: (cleanup) => cleanups.push(cleanup) },
  {
    'weekend.yaml': /title="weekend.yaml"\n(.*?)```/s.exec(fs.readFileSync(path.join(root, 'README.md'), 'utf8'))[1],
    'own/markup.yaml': JSON.stringify({
      name: `A lost change ${MARKUP}`,
      sender: { channelName: '/data/AccountChangeEvent' },
      steps: [
        { start: {} },
        { create: { object: 'Account', fields: { Name: 'Elbtal' } } },
        { fault: { at: 'target', reply: { status: 503 } } },
        { create: { object: 'Account', fields: { Name: MARKUP } } },
        { expect: { target: 2 } },
      ],
    }),
    'own/many.yaml': JSON.stringify({ name: 'Many orders', sender: ORDERS, steps: [{ start: {} }, orders(1000), { expect: { target: 1000 } }] }),
    'own/few.yaml': JSON.stringify({ name: 'Few orders', sender: ORDERS, steps: [{ start: {} }, orders(50), { expect: { target: 50 } }] }),
  },
);

/** Runs orgsim once, however many browsers ask, and gives the address of its report, which is moved to stand alone. */
const reports = new Map();
function report(name, command, ...args) {
  const alone = path.join(folder, `${name}.html`);
  if (!reports.has(name)) reports.set(name, orgsim([command, '--report', name, ...args], { cwd: folder }).then(() => fs.renameSync(path.join(folder, name, 'index.html'), alone)));
  return reports.get(name).then(() => pathToFileURL(alone).href);
}
const resultsOf = (name) => JSON.parse(fs.readFileSync(path.join(folder, name, 'results.json')));
const marks = (page) => page.locator('.row .mark').allInnerTexts();
const story = async (page, text) => (await page.locator('.row.outcome', { hasText: text }).click(), page.locator('.ending .chip').waitFor());
const shows = (locator, pattern) => locator.filter({ hasText: pattern }).first().waitFor();

inEachBrowser((open) => {
  test("the README's lost event: its save, the outage on a time axis, and its fate", async (t) => {
    const page = await open(t, await report('weekend', 'run', 'weekend.yaml'));
    await page.getByRole('heading', { name: '1 scenario failed' }).waitFor();
    assert.match(await page.locator('.byline').first().innerText(), /orgsim run --report weekend weekend\.yaml\s+20\d\d-/);
    await page.getByRole('link', { name: 'Changes go missing' }).click();
    await story(page, 'skipped');
    await shows(page.locator('.detail pre'), '+49-30-555-0100');
    await page.photograph('report');

    assert.match((await marks(page)).join('\n'), /stopped\nadvance 48h\nupdate .*\nThe org saved 1 record\nThe org published event 3 .*UPDATE, record 001\w+\nadvance 30h\n.*refused.*began from latest$/s);
    assert.deepEqual(await page.locator('.pause').allInnerTexts(), ['48 h later', '30 h later']);
    const [outage, position, retention] = await page.locator('.span').evaluateAll((spans) => spans.map((span) => span.getBoundingClientRect().toJSON()));
    const hours = (pixels) => Math.round((78 * pixels) / outage.width);
    assert.deepEqual([position.width, retention.left - outage.left, retention.width].map(hours), [72, 48, 72]);
    assert.match(await page.locator('.ending').innerText(), /skipped/);

    const [scenario] = resultsOf('weekend').scenarios;
    const text = await page.locator('main').innerText();
    const [{ cause }] = JSON.parse(fs.readFileSync(path.join(folder, 'weekend', scenario.events))).filter(({ fate }) => fate === 'skipped');
    for (const sentence of [cause, scenario.remedies[0].text.replaceAll('`', '')]) assert.equal(text.split(sentence).length - 1, 1, sentence);
    assert.deepEqual(await faintTexts(page), []);

    await page.locator('.mark', { hasText: 'advance 30h' }).click();
    const copy = await open(t, page.url());
    await shows(copy.locator('.row.lanes[aria-selected="true"]'), 'advance 30h');
    assert.deepEqual(await marks(copy), await marks(page));
    assert.deepEqual(await unreadableTexts(page), []);
    await page.photograph('report-narrow');
  });

  test("a story has its own event's payload, call and fault, worded as the terminal words them", async (t) => {
    const address = await report('own', 'run', 'own');
    const page = await open(t, `${address}#markup`);
    await story(page, 'dropped');
    await shows(page.locator('.detail pre'), MARKUP);
    assert.match((await marks(page)).join('\n'), /Fault 1 struck target.*\nThe target answered 503/);
    assert.equal(await page.locator('img, .callout b, .row b').count(), 0);
    assert.equal(await page.title(), 'orgsim report');
    await story(page, 'delivered');
    await shows(page.locator('.detail pre'), 'Elbtal');
    assert.deepEqual((await marks(page)).filter((mark) => /Fault|answered/.test(mark)).map((mark) => mark.slice(0, 23)), ['The target answered 200']);

    await page.getByRole('button', { name: 'Back to the whole journal' }).click();
    await page.getByRole('heading', { name: 'Timeline' }).waitFor();
    const [shown, { entries }] = [await marks(page), resultsOf('own').scenarios.find(({ id }) => id === 'markup').failure];
    assert.ok(entries.length > 2);
    for (const { seq, text } of entries) assert.equal(shown[seq - 1], text);
  });

  test('events that share a replay ID on two topics keep their own stories', async (t) => {
    const page = await open(t, `${await report('enriched', 'run', '--filter', 'enriched-delete')}#enriched-delete.pubsub`);
    await story(page, 'Event 4 ');
    await shows(page.locator('.row.lanes[aria-selected="true"]'), 'published event 4 ');
    assert.equal((await marks(page)).filter((mark) => mark.includes('published')).length, 1);
  });

  test("in a gate's report, an event has its own call, and a failure leads to its requirement", async (t) => {
    const address = await report('gate', 'conform', '--filter', 'The target refuses one event [pubsub]', '--within', '1s', '--', 'env', 'SECRET=hush', program, 'send');
    const page = await open(t, address);
    assert.match(await page.locator('.byline').first().innerText(), /^orgsim conform .* -- env … \S*orgsim …/);
    await page.getByRole('link', { name: 'The target refuses one event' }).click();
    await story(page, 'Event 1 ');
    await shows(page.locator('.row .mark'), 'answered 200');
    assert.doesNotMatch((await marks(page)).join(), /Fault|503/);
    await story(page, 'Event 2 ');
    await shows(page.locator('.row .mark'), 'Fault 1 struck target');
    assert.doesNotMatch((await marks(page)).join(), /answered 200/);
    await page.photograph('gate');
    const text = await page.locator('main').innerText();
    for (const words of ['The target answered 503.', 'Retry a failed event']) assert.equal(text.split(words).length - 1, 1, words);
    await page.locator('.callout.failed').getByRole('link', { name: 'CONSUMER-RETRIES-THE-TARGET' }).click();
    await shows(page.locator('tr:focus'), 'Retry with a pause');
  });

  test('a long timeline is paged, searched, walked by keyboard and printed', async (t) => {
    const address = await report('own', 'run', 'own');
    const page = await open(t, `${address}#many`);
    const count = page.locator('.timeline .count');
    const chosen = page.locator('.row.lanes[aria-selected="true"]');
    await shows(count, /^1 to 200 of [\d,]+ rows$/);
    await page.getByRole('listbox', { name: 'Entries' }).press('End');
    await shows(chosen, 'expect');
    for (let presses = 0; presses < 3; presses++) await page.keyboard.press('PageUp');
    await until(() => chosen.evaluate((row) => row.contains(document.elementFromPoint(row.getBoundingClientRect().x + 9, row.getBoundingClientRect().y + 9))));

    await page.getByLabel('Filter the entries').fill('r-777- ANSWERED target');
    await shows(count, /^1 row$/);
    await page.locator('.row .in-target').click();
    await shows(page.locator('.detail pre'), '"Ref__c": "R-777-"');

    await page.evaluate(() => (location.hash = 'few'));
    await page.getByRole('heading', { name: 'Few orders' }).waitFor();
    await shows(count, /^1 to 200 of/);
    const lines = fs.readFileSync(path.join(folder, 'own/journals/few.jsonl'), 'utf8').trim().split('\n');
    await page.waitForFunction((all) => dispatchEvent(new Event('beforeprint')) && document.querySelectorAll('.row.lanes').length === all, lines.length);
  });

  test('filters match the words on screen, count their rows, and stay in the address', async (t) => {
    const page = await open(t, await report('replay', 'run', '--filter', 'replay'));
    const { scenarios } = resultsOf('replay');
    const rows = page.locator('tbody tr:visible');
    const counts = (count) => shows(page.getByRole('status'), new RegExp(`^${count} of ${scenarios.length} scenarios$`));
    await page.getByLabel('Fate in the scenario').selectOption('skipped');
    await counts(scenarios.filter(({ fates }) => fates.skipped).length);
    await page.getByLabel('Fate in the scenario').selectOption('Any fate');
    await page.getByLabel('Filter the scenarios').fill('dropped');
    await counts(scenarios.filter(({ fates, name, file }) => fates.dropped || /dropped/i.test(name + file)).length);
    await page.getByLabel('Filter the scenarios').fill('ID replay');
    await page.reload();
    await shows(page.getByRole('status'), / of /);
    assert.ok((await rows.count()) > 1);
    for (const text of await rows.allInnerTexts()) assert.match(text, /(?=.*id)(?=.*replay)/is);
    await page.photograph('overview');

    await page.getByRole('tab', { name: 'Requirements' }).click();
    await page.photograph('requirements');
    await page.locator('a.square.passed').first().click();
    const link = page.locator('main p a').first();
    const id = await link.innerText();
    await link.click();
    await shows(page.locator('tr:focus'), id);
    assert.deepEqual(await unreadableTexts(page), []);
    await page.photograph('requirements-narrow');
  });

  test('missing shards, an interruption and a warning do not look like a success', async (t) => {
    await Promise.all([1, 3].map((shard) => report(`shard-${shard}`, 'run', '--filter', 'customer-master', '--shard', `${shard}/3`)));
    const page = await open(t, await report('merged', 'report', 'shard-1', 'shard-3'));
    await shows(page.getByRole('heading'), /^Incomplete/);
    await shows(page.locator('.callout.failed'), 'This shard is missing: 2/3.');
    await page.getByRole('tab', { name: 'Requirements' }).click();
    assert.deepEqual([...new Set(await page.locator('td .chip:visible').allInnerTexts())].filter((verdict) => verdict !== 'skipped'), ['incomplete']);
    assert.match(fs.readFileSync(path.join(folder, 'merged', 'summary.md'), 'utf8'), /incomplete/);

    const rewritten = (name, change) => {
      const results = { ...resultsOf('shard-1'), shard: undefined };
      change(results);
      fs.writeFileSync(path.join(folder, `${name}.json`), JSON.stringify(results));
      return report(name, 'report', `${name}.json`);
    };
    await page.goto(await rewritten('interrupted', (results) => (results.interrupted = true)));
    await shows(page.locator('.callout.failed'), 'interrupted');
    assert.equal(await page.locator('.total.passed').count(), 0);
    await page.goto(await rewritten('warned', ({ scenarios }) => {
      Object.assign(scenarios[1], { warning: true, failure: { message: 'It retried too fast.' }, fields: { Phone: true, Fax: false } });
      scenarios[1].recoveries = [{ after: 'target', by: 'call', ms: 90_000, troubleMs: 0, tries: 1, logins: 0, deliveries: 2 }];
      Object.assign(scenarios[2], { status: 'skipped', notJudged: true, reason: 'not judged: the fault never fired' });
    }));
    await shows(page.locator('.lead'), 'not judged: Fax.');
    await shows(page.getByRole('heading'), /passed, 1 of them with a warning, and 1 could not be judged$/);
    assert.match(await page.locator('tbody tr').first().innerText(), /^warning.*too fast/s);
    await page.locator('tbody a').first().click();
    await shows(page.locator('.recoveries'), 'It called the target 1 min 30 s later');
    await page.photograph('warning');
    assert.deepEqual(await faintTexts(page), []);
  });
});
