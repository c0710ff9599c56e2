// Flows under `orgsim send`: an ERP upload through Auto-Switch, and events through the bundled flows and `exec`.
import assert from 'node:assert/strict';

import { connected, endpointOf } from '../../tests/e2e/flow-support.js';
import { cpuMicros, measure, memoryMb, until } from '../support.js';

const CONTACTS = 30;
const INTERFACE = 'AccountContactAutoSwitch_IN';

/** @param {number} accounts */
function upload(accounts) {
  const parts = [Buffer.from('<Accounts>')];
  for (let a = 1; a <= accounts; a++) {
    let text = `\n<Account><skyvvasolutions__ERP_DEBTOR_ID__c>ACC-${a}</skyvvasolutions__ERP_DEBTOR_ID__c>`;
    text += `<Name>Customer ${a}</Name><Phone>+49-30-${a}</Phone><BillingCity>Frankfurt</BillingCity>`;
    for (let c = 1; c <= CONTACTS; c++) {
      text += `\n<Contact><skyvvasolutions__ERP_CONTACT_ID__c>ACC-${a}-C${c}</skyvvasolutions__ERP_CONTACT_ID__c>`;
      text += `<FirstName>Buyer</FirstName><LastName>Number ${c}</LastName>`;
      text += `<Email>buyer.${a}.${c}@example.com</Email><Phone>+49-89-${c}</Phone></Contact>`;
    }
    parts.push(Buffer.from(`${text}</Account>`));
  }
  return Buffer.concat([...parts, Buffer.from('</Accounts>')]);
}

/**
 * @param {import('../support.js').Bench} bench
 * @param {number} accounts
 * @param {number} baskets
 * @param {number} under in ms
 */
async function autoSwitch(bench, accounts, baskets, under) {
  const { org, send } = await connected(bench, { sender: { https: '/accounts' }, flow: 'auto-switch' });
  const sender = send();
  const address = await endpointOf(sender);
  const body = upload(accounts);
  /** @param {string} from */
  const count = async (from) =>
    (await org.rest('GET', `/query?q=${encodeURIComponent(`SELECT COUNT() FROM ${from}`)}`)).body.totalSize;

  for (const [round, what] of ['', ', sent again'].entries()) {
    const orgBefore = cpuMicros(org.child.pid);
    const cost = await measure(sender.pid, async () => {
      assert.equal((await fetch(address, { method: 'POST', body })).status, 200);
      await org.steps({ reprocess: { interface: INTERFACE } });
    });
    const orgMs = (cpuMicros(org.child.pid) - orgBefore) / 1000;
    assert.equal(await count('skyvvasolutions__Basket__c'), baskets * (round + 1));
    const records = (await count('Account')) + (await count('Contact WHERE AccountId != null'));
    assert.equal(records, accounts * (1 + CONTACTS));
    bench.row({
      work: `Auto-Switch: ${accounts} Accounts with ${CONTACTS} Contacts each${what}`,
      ours: cost.wallMs,
      unit: 'ms',
      under,
      note:
        `${(body.length / 1e6).toFixed(0)} MB of XML, ${baskets} baskets, ${records} records; ` +
        `org ${orgMs.toFixed(0)} ms CPU; sender ${(cost.cpuMicros / 1000).toFixed(0)} ms CPU, ${memoryMb(sender.pid, 'peak').toFixed(0)} MB`,
    });
  }
}

/**
 * @param {import('../support.js').Bench} bench
 * @param {string} name
 * @param {string | object} flow
 */
async function changes(bench, name, flow) {
  const count = bench.quick ? 100 : 5000;
  const sender = { eventType: 'change-data-capture', channelName: '/data/AccountChangeEvent', replayIdApproach: 'earliest' };
  const { org, send } = await connected(bench, { sender, flow });
  // The target refuses the last event, which makes the sender say that it got that far.
  await org.steps(
    { create: { object: 'Account', count, fields: { Name: 'Customer ${n}', Phone: '+49-30-${n}' } } },
    { fault: { at: 'target', after: count - 1, reply: { status: 503 } } },
  );
  const child = send();
  const cost = await measure(child.pid, () => until(() => child.err.includes('HTTP_503'), 'the last event'));
  const note = `${Math.round((1000 * count) / cost.wallMs)} a second, one at a time`;
  bench.row({ work: `Account changes through ${name}`, ours: cost.cpuMicros / count, unit: 'µs CPU an event', note });
}

/** @param {import('../support.js').Bench} bench */
export default async function (bench) {
  await changes(bench, '`forward`', 'forward');
  await changes(bench, '`customer-master`', 'customer-master');
  await changes(bench, '`exec: [cat]` and `http`', { steps: [{ exec: ['cat'] }, { http: {} }] });
  if (bench.quick) return autoSwitch(bench, 201, 11, 3000);
  await autoSwitch(bench, 4460, 223, 3000);
  await autoSwitch(bench, 44_600, 23, 30_000);
}
