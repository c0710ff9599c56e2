// Uploads under `orgsim send` that are large enough to pass through temporary files.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { connected, endpointOf } from './flow-support.js';

const ACCOUNTS = 500;
const INTERFACE = 'AccountContactAutoSwitch_IN';
const description = (n) => `${n} & ä `.repeat(2500).trim();
const numbers = Array.from({ length: ACCOUNTS }, (_, i) => i + 1);
const xmlOf = (n) =>
  `<Account><skyvvasolutions__ERP_DEBTOR_ID__c>${n}</skyvvasolutions__ERP_DEBTOR_ID__c><Name>${n}</Name>` +
  `<Description>${description(n).replaceAll('&', '&amp;')}</Description></Account>`;
const bodies = {
  XML: `<Accounts>${numbers.map(xmlOf).join('\n')}</Accounts>`,
  JSON: JSON.stringify(numbers.map((n) => ({ skyvvasolutions__ERP_DEBTOR_ID__c: `${n}`, Name: `${n}`, Description: description(n) }))),
};

async function uploader(t, mode, env) {
  const flow = { steps: [{ skyvva: { integration: 'SAP', interface: INTERFACE, mode } }] };
  const rig = await connected(t, { sender: { https: '/accounts' }, flow }, env);
  const sender = rig.send();
  const address = await endpointOf(sender);
  return { ...rig, sender, post: (body) => fetch(address, { method: 'POST', body }) };
}

async function assertAllArrived(org) {
  await org.steps({ reprocess: { interface: INTERFACE } });
  const found = [];
  for (let url = '/query?q=SELECT+Name,Description+FROM+Account'; url;) {
    const { body } = await org.rest('GET', url);
    found.push(...body.records);
    url = body.nextRecordsUrl;
  }
  assert.deepEqual(found.map((account) => Number(account.Name)), numbers);
  assert.ok(found.every((account) => account.Description === description(account.Name)));
}

for (const [format, mode] of [['XML', 'batch'], ['JSON', 'bulk']]) {
  test(`a large ${format} upload arrives whole in ${mode} parts`, async (t) => {
    const { org, post } = await uploader(t, mode);
    const broken = await post(`${bodies[format]}\n!`);
    assert.equal(broken.status, 400);
    assert.match((await broken.json()).error, new RegExp(`${format} line ${bodies[format].split('\n').length + 1}, column 1`));
    assert.equal((await post(bodies[format])).status, 200);
    await assertAllArrived(org);
  });
}

test('a large upload that fails stays whole in the message log', async (t) => {
  const { org, sender, post, resend } = await uploader(t, 'bulk');
  await org.steps({ fault: { at: 'skyvva.integrate', reply: { status: 400 } } });
  assert.equal((await post(bodies.XML)).status, 500);
  sender.kill();
  await sender.done;
  const again = await resend('--all');
  assert.equal(again.status, 0, again.stderr);
  await assertAllArrived(org);
});

test('without a folder for temporary files, a large upload is refused and a small one goes through', async (t) => {
  const { post } = await uploader(t, 'normal', { TMPDIR: '/no/such/folder' });
  const refused = await post(bodies.XML);
  assert.equal(refused.status, 507);
  assert.match(await refused.text(), /cannot use a temporary file in \/no\/such\/folder: No such file/);
  assert.equal((await post(xmlOf(1))).status, 200);
});
