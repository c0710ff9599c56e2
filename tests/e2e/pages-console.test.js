// The console, in headless Chromium and Firefox.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { PLAIN_HOST } from './browsers.js';
import { MARKUP, faintTexts, inEachBrowser, unreadableTexts } from './pages-support.js';
import { orgsim, scratch, serve, until } from './support.js';

const SKYVVA = 'skyvvasolutions__';
const account = (fields) => ({ create: { object: 'Account', fields } });
const FIELDS = {
  Notes__c: { type: 'longText' },
  Done__c: { type: 'checkbox' },
  Due__c: { type: 'dateTime' },
  Price__c: { type: 'currency', scale: 2 },
  Tags__c: { type: 'multiPicklist', values: ['a', 'b', 'c'] },
};

/** What a person does at a console. */
const personAt = (page) => ({
  tab: (name) => page.getByRole('tab', { name }).click(),
  press: (name) => page.getByRole('button', { name, exact: true }).click(),
  field: (name) => page.getByLabel(name, { exact: true }).locator('visible=true'),
  sees: (text, where = 'body') => page.locator(where).getByText(text).locator('visible=true').first().waitFor(),
});

inEachBrowser((open) => {
  test("the manual's exercise, with a loss, its remedy, and a saved scenario that runs", async (t) => {
    const org = await serve(t);
    const page = await open(t, org.controlUrl);
    const { tab, press, field, sees } = personAt(page);
    await sees(org.clientId);
    await page.photograph('console-start');

    await tab('Sender');
    await press('Start');
    await sees('managedSubscriptionName');
    await field('Subscription or channel').selectOption('/data/AccountChangeEvent');
    await press('Start');
    await sees('channelName');
    await tab('Records');
    await press('New');
    await field('Name').fill('Elbtal Baustoffhandel');
    await page.getByRole('button', { name: 'Create' }).dblclick();
    await sees('1 delivered', 'header');

    await tab('Sender');
    await press('Stop');
    await sees('sender stopped');
    await org.steps({ advance: '48h' });
    await tab('Records');
    await press('Edit Elbtal Baustoffhandel');
    await field('Phone').fill('+49-30-555-0100');
    await press('Save');
    await sees('1 pending', 'header');
    await tab('Faults and clock');
    await field('Move the calendar by').fill('30h');
    await press('Advance');
    await sees('Moved on by 30h.');
    await tab('Sender');
    await press('Start');
    await sees('1 skipped', 'header');
    await sees(/stopped for 78 hours.*saved position had expired/, '.alarms');
    await sees('replayPresetForInvalidReplayId', '.alarms');
    await page.locator('.row.outcome', { hasText: 'skipped' }).click();
    await sees('The channel has no subscription', '.axis');
    await page.photograph('console');
    assert.deepEqual(await faintTexts(page), []);
    assert.equal((await org.rest('GET', '/query?q=SELECT+COUNT()+FROM+Account')).body.totalSize, 1);

    await press('Save as scenario');
    const { status, stdout, stderr } = await orgsim(['run', await page.downloaded('scenario.yaml')]);
    assert.equal(status, 0, stdout + stderr);
    assert.match(stdout, /1 delivered, 1 skipped/);

    await page.getByRole('button', { name: 'Apply' }).first().click();
    await sees('replayPresetForInvalidReplayId', 'dl');
    await tab('Target calls');
    await sees('"Name": "Elbtal Baustoffhandel"');
    assert.deepEqual(await unreadableTexts(page), []);
    await page.photograph('console-narrow');
  });

  test('records: any object, an editor for each type, the recycle bin, and what others write', async (t) => {
    const org = await serve(t);
    const page = await open(t, org.controlUrl);
    const { tab, press, field, sees } = personAt(page);
    await tab('Records');
    await field('Object').selectOption('Lead');
    await press('New');
    await press('Create');
    await sees('REQUIRED_FIELD_MISSING');
    await field('LastName').fill('Roth ${x}');
    await field('Company').fill('Elbtal');
    await press('Create');
    await press('Edit Roth ${x}');
    await press('Delete');
    await sees('There is no such record.');
    await field('Show').selectOption('Recycle bin');
    await press('Undelete Roth ${x}');
    await field('Show').selectOption('Records');
    await sees('Roth ${x}', 'table');

    const [, { ids }] = await org.steps({ define: { objects: { Account: { fields: FIELDS } } } }, account({ Name: MARKUP, Description: 'one\r\ntwo' }));
    await field('Object').selectOption('Account');
    await press(`Edit ${MARKUP}`);
    await field('Notes__c').fill('first\nsecond');
    await field('Done__c').check();
    await field('Due__c').fill('2027-02-03T04:05');
    await field('Price__c').fill('19.90');
    await field('Tags__c').selectOption(['a', 'c']);
    await org.rest('PATCH', `/sobjects/Account/${ids[0]}`, { Phone: '1' });
    await until(async () => (await field('Phone').inputValue()) === '1');
    await page.photograph('console-record');
    await field('Phone').fill('');
    await press('Save');
    await sees('Saved Phone, Notes__c');
    const { body } = await org.rest('GET', `/sobjects/Account/${ids[0]}`);
    assert.deepEqual(
      ['Phone', 'Description', ...Object.keys(FIELDS)].map((name) => body[name]),
      [null, 'one\r\ntwo', 'first\nsecond', true, '2027-02-03T04:05:00.000+0000', 19.9, 'a;c'],
    );
    await press('Back');
    await org.steps({ create: { object: 'Account', count: 50, fields: { Name: 'Number ${n}' } } }, { create: { object: 'Contact', fields: { LastName: 'Roth', AccountId: ids[0] } } });
    await sees('Only the newest 50 are shown.');

    await tab('SOQL');
    await field('Query').fill('SELECT LastName, Account.Name FROM Contact');
    await press('Run');
    await sees(MARKUP, '.result');
    assert.deepEqual(await page.locator('.result th').allInnerTexts(), ['LastName', 'Account.Name']);
    await field('Query').fill('SELECT Id, Nmae FROM Account');
    await press('Run');
    const [code, query, caret] = (await page.locator('pre.refusal').innerText()).split('\n');
    assert.deepEqual([code.trim(), caret.indexOf('^')], ['INVALID_FIELD:', query.indexOf('Nmae')]);
    assert.equal(await page.locator('img, main b').count(), 0);
    assert.deepEqual((await org.journal('step')).filter(({ step }) => step === 'query'), []);
  });

  test('armed faults are listed, and healing ends a silence', async (t) => {
    const org = await serve(t);
    const page = await open(t, org.controlUrl);
    const { tab, press, field, sees } = personAt(page);
    await tab('Faults and clock');
    await field('Effect').selectOption('silence');
    await press('Arm');
    await sees('1 fault', 'header');
    await field('Effect').selectOption('reply 503');
    await field('Times').selectOption('3');
    await press('Arm');
    await sees('2 faults', 'header');
    const silenced = fetch(org.targetUrl, { method: 'POST', body: '{}' }).catch(() => 'reset');
    await sees('holds 1 call');
    await fetch(org.targetUrl, { method: 'POST', body: '{}' });
    await page.locator('tr', { hasText: /status 503\s*2\s*Heal/ }).waitFor();
    await page.photograph('console-faults');
    await press('Heal fault 2');
    await sees('1 fault', 'header');
    await press('Heal all');
    await sees('No fault is armed.');
    assert.equal(await silenced, 'reset');
  });

  test('a restart or a reset gives a notice and fresh views, with the events that were kept', async (t) => {
    // The same ports twice, below those that the system hands out.
    const args = ['--data', path.join(scratch(t), 'data'), '--port', String(10_000 + 10 * (process.pid % 2000))];
    const first = await serve(t, args);
    const basket = { object: `${SKYVVA}Basket__c`, as: 'basket', fields: { [`${SKYVVA}Status__c`]: 'Init' } };
    await first.steps(account({ Name: 'Elbtal' }), { create: basket }, { update: { record: 'basket', fields: { [`${SKYVVA}Status__c`]: 'Canceled' } } });
    const page = await open(t, first.controlUrl);
    const { tab, press, field, sees } = personAt(page);
    await tab('Publish');
    await field('Channel').selectOption('/event/Order__e');
    const suggested = await field('Fields or payload').inputValue();
    await field('Fields or payload').fill('{Ref__c: 1');
    await press('Publish');
    await sees('The fields must be JSON.');
    await field('Fields or payload').fill(suggested);
    await press('Publish');
    await sees('Published 1 event');
    first.child.kill();
    await sees('The org does not answer');
    assert.equal(await page.locator('main[inert]').count(), 1);
    await first.child.done;

    const org = await serve(t, args);
    await sees('The org was reset or restarted.');
    await press('Dismiss');
    await tab('Baskets');
    await sees('Canceled', 'table');
    await tab('Channels');
    await press('Show the events of /event/Order__e');
    await sees('"Ref__c": "A-1"');
    await tab('Records');
    await press('Edit Elbtal');
    await field('Phone').fill('1');
    await fetch(`${org.controlUrl}/reset`, { method: 'POST' });
    await sees('The org was reset or restarted.');
    assert.equal(await field('Phone').count(), 0);
  });

  test('on a plain-HTTP host it asks for the token, and Copy works', async (t) => {
    const org = await serve(t, ['--hostname', PLAIN_HOST], { env: { ORGSIM_TOKEN: 'let-me-in' } });
    const page = await open(t, org.controlUrl, { httpCredentials: { username: 'anybody', password: 'let-me-in' } });
    const { tab, press, field, sees } = personAt(page);
    assert.equal(await page.evaluate(() => isSecureContext), false);
    await press('Copy clientId');
    await sees('Copied clientId.');
    await tab('SOQL');
    await field('Query').fill('');
    await field('Query').press('Control+v');
    assert.equal(await field('Query').inputValue(), org.clientId);
  });
});
