// Flows under `orgsim send`: an ERP upload through Auto-Switch, and events through the bundled flows and `exec`.
import assert from 'node:assert/strict';

import { connected, endpointOf } from '../../tests/e2e/flow-support.js';
import { cpuMicros, earlier, measure, memoryMb, until } from '../support.js';

const CONTACTS = 30;
const INTERFACE = 'AccountContactAutoSwitch_IN';

/** @typedef {{accounts: number, baskets: number, tries: number, format: 'XML' | 'JSON'}} Upload */

/** @param {number} a */
const account = (a) => ({
  skyvvasolutions__ERP_DEBTOR_ID__c: `ACC-${a}`,
  Name: `Customer ${a}`,
  Phone: `+49-30-${a}`,
  BillingCity: 'Frankfurt',
  Contact: Array.from({ length: CONTACTS }, (_, i) => ({
    skyvvasolutions__ERP_CONTACT_ID__c: `ACC-${a}-C${i + 1}`,
    FirstName: 'Buyer',
    LastName: `Number ${i + 1}`,
    Email: `buyer.${a}.${i + 1}@example.com`,
    Phone: `+49-89-${i + 1}`,
  })),
});

/** @type {(name: string, value: string | object) => string} */
function element(name, value) {
  if (typeof value === 'string') return `<${name}>${value}</${name}>`;
  if (Array.isArray(value)) return value.map((item) => element(name, item)).join('');
  return `\n<${name}>${Object.entries(value).map(([key, member]) => element(key, member)).join('')}</${name}>`;
}

/** @param {Upload} upload */
function bodyOf({ accounts, format }) {
  const [opening, closing] = format === 'XML' ? ['<Accounts>', '</Accounts>'] : ['[', ']'];
  const root = (/** @type {number} */ a) => (format === 'XML' ? element('Account', account(a)) : (a > 1 ? ',' : '') + JSON.stringify(account(a)));
  const roots = Array.from({ length: accounts }, (_, i) => Buffer.from(root(i + 1)));
  return Buffer.concat([Buffer.from(opening), ...roots, Buffer.from(closing)]);
}

/**
 * What it costs to send the body to a new org, and then to send it again.
 * @param {import('../support.js').Bench} bench
 * @param {Upload} upload
 * @param {Buffer<ArrayBuffer>} body
 * @param {string} [program]
 */
async function sendTwice(bench, { accounts, baskets }, body, program) {
  const { org, send } = await connected(bench, { sender: { https: '/accounts' }, flow: 'auto-switch' }, {}, program);
  const sender = send();
  const address = await endpointOf(sender);
  /** @param {string} from */
  const count = async (from) =>
    (await org.rest('GET', `/query?q=${encodeURIComponent(`SELECT COUNT() FROM ${from}`)}`)).body.totalSize;

  const rounds = [];
  for (const round of [1, 2]) {
    const orgBefore = cpuMicros(org.child.pid);
    const cost = await measure(sender.pid, async () => {
      assert.equal((await fetch(address, { method: 'POST', body })).status, 200);
      await org.steps({ reprocess: { interface: INTERFACE } });
    });
    const orgMs = (cpuMicros(org.child.pid) - orgBefore) / 1000;
    const counted = await measure(org.child.pid, async () => (await count('Account')) + (await count('Contact WHERE AccountId != null')));
    rounds.push({ ms: cost.wallMs, queryMs: counted.wallMs, cpu: `org ${orgMs.toFixed(0)} and sender ${(cost.cpuMicros / 1000).toFixed(0)} ms CPU` });
    assert.equal(await count('skyvvasolutions__Basket__c'), baskets * round);
    assert.equal(counted.result, accounts * (1 + CONTACTS));
  }
  const peakMb = memoryMb(sender.pid, 'peak');
  sender.kill();
  org.child.kill();
  await org.child.done;
  return { rounds, peakMb };
}

/**
 * @param {import('../support.js').Bench} bench
 * @param {Upload} upload
 */
async function autoSwitch(bench, upload) {
  const body = bodyOf(upload);
  // The builds take turns and the best try counts, since a virtual machine is slow to give out memory that has lain idle.
  const ourTries = [];
  const theirTries = [];
  while (ourTries.length < upload.tries) {
    ourTries.push(await sendTwice(bench, upload, body));
    if (earlier) theirTries.push(await sendTwice(bench, upload, body, earlier));
  }
  const [ours, theirs] = [ourTries, theirTries].map((tries) => tries.sort((a, b) => a.rounds[0].ms - b.rounds[0].ms)[0]);
  const work = `Auto-Switch: ${upload.accounts} Accounts with ${CONTACTS} Contacts each, in ${upload.format}`;
  const peer = 'earlier build';
  for (const [i, what] of ['', ', sent again'].entries()) {
    const [round, before] = [ours.rounds[i], theirs?.rounds[i]];
    const note = before ? `${round.cpu}; earlier, ${before.cpu}` : round.cpu;
    bench.row({ work: work + what, ours: round.ms, unit: 'ms', peer, theirs: before?.ms, times: 2, note });
  }
  // New rows reach SQLite when their table is first read, so this row has the part of the work that waits till then.
  /** @param {typeof ours} run */
  const withQuery = ({ rounds: [first] }) => first.ms + first.queryMs;
  bench.row({ work: `${work}, and the first query of both`, ours: withQuery(ours), unit: 'ms', peer, theirs: theirs && withQuery(theirs) });
  const note = `${(body.length / 1e6).toFixed(0)} MB in ${upload.baskets} baskets`;
  bench.row({ work: `${work}: the sender's peak`, ours: ours.peakMb, unit: 'MB', peer, theirs: theirs?.peakMb, under: 100, note });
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
  if (bench.quick) return autoSwitch(bench, { accounts: 201, baskets: 11, tries: 1, format: 'XML' });
  for (const format of /** @type {const} */ (['XML', 'JSON'])) {
    await autoSwitch(bench, { accounts: 4460, baskets: 223, tries: 5, format });
    await autoSwitch(bench, { accounts: 44_600, baskets: 23, tries: 2, format });
  }
}
