// The everyday REST calls and the start, beside WireMock sending our own replies canned, with its journal off.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';

import { launch, median, memoryMb, program, root, scratch, serve, wrk } from '../support.js';

/** @typedef {import('../support.js').Bench} Bench */

const API = '/services/data/v62.0';
/** @param {string} soql */
const query = (soql) => `${API}/query?q=${encodeURIComponent(soql).replaceAll("'", '%27')}`;

// Ports below the range that the kernel hands out, six for each start.
let nextPort = 21_000;

/**
 * Starts a server and times it to its first reply, by asking every millisecond.
 * @param {Bench} bench
 * @param {string} command
 * @param {(port: number) => string[]} argumentsFor
 */
async function boot(bench, command, argumentsFor) {
  const port = (nextPort += 6);
  const started = performance.now();
  const child = launch(command, argumentsFor(port), { timeout: 600_000 });
  const stop = () => (child.kill(), child.done);
  bench.after(stop);
  while (child.exitCode === null) {
    const socket = net.connect(port, '127.0.0.1');
    socket.write('GET /services/data HTTP/1.1\r\nHost: localhost\r\n\r\n');
    const answered = await once(socket, 'data').then(Boolean, () => false);
    socket.destroy();
    if (answered) return { port, pid: child.pid, stop, ms: performance.now() - started, mb: memoryMb(child.pid) };
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
  throw new Error(`${command} did not start: ${child.err}`);
}

/**
 * @param {Bench} bench
 * @param {object[]} mappings
 */
function bootWireMock(bench, mappings) {
  const jars = path.join(root, 'node_modules/wiremock/build');
  const folder = scratch(bench, { 'mappings/all.json': JSON.stringify({ mappings }) });
  const options = ['--bind-address', '127.0.0.1', '--root-dir', folder, '--no-request-journal', '--disable-request-logging'];
  return boot(bench, 'java', (port) => ['-jar', path.join(jars, fs.readdirSync(jars)[0]), '--port', `${port}`, ...options]);
}

/** @param {Bench} bench */
async function compareStarts(bench) {
  const ours = [];
  const theirs = [];
  for (let i = 0; i < (bench.quick ? 1 : 15); i++) {
    ours.push(await boot(bench, program, (port) => ['serve', '--port', `${port}`]));
    await ours[i].stop();
    if (i % 5 === 0) theirs.push(await bootWireMock(bench, []));
    await theirs.at(-1)?.stop();
  }
  /** @type {(starts: {ms: number, mb: number}[], key: 'ms' | 'mb') => number} */
  const typical = (starts, key) => median(starts.map((start) => start[key]));
  const peer = 'WireMock';
  bench.row({ work: 'Start to first reply', ours: typical(ours, 'ms'), unit: 'ms', peer, theirs: typical(theirs, 'ms'), times: 40 });
  bench.row({ work: 'Idle memory', ours: typical(ours, 'mb'), unit: 'MB', peer, theirs: typical(theirs, 'mb'), under: 30 });
}

/** @param {Bench} bench */
export default async function run(bench) {
  await compareStarts(bench);

  const org = await serve(bench, [], { timeout: 600_000 });
  const fields = { Name: 'Customer ${n}', Phone: '+49-30-555-${n}', Industry: 'Energy', AnnualRevenue: '${n}000' };
  await org.steps({ create: { object: 'Account', count: 2000, fields } });
  const headers = { Authorization: `Bearer ${await org.token()}`, 'Content-Type': 'application/json' };
  const login = `grant_type=client_credentials&client_id=${org.clientId}&client_secret=${org.clientSecret}`;
  const select = 'SELECT Id, Name, Phone, Industry, AnnualRevenue FROM Account';
  const form = { 'Content-Type': 'application/x-www-form-urlencoded' };
  // The create comes last, since it makes the org grow.
  const calls = [
    { work: 'Token', times: 3, method: 'POST', path: '/services/oauth2/token', headers: form, body: login },
    { work: 'Query 10 rows', times: 2, method: 'GET', path: query(`${select} LIMIT 10`), headers },
    { work: 'Find 1 row in 2,000', times: 2, method: 'GET', path: query(`${select} WHERE Name = 'Customer 1500'`), headers },
    { work: 'A page of 2,000 rows, 5 fields', times: 0.5, method: 'GET', path: query(select), headers },
    { work: 'Create a record', times: 2, method: 'POST', path: `${API}/sobjects/Account`, headers, body: '{"Name":"Elbtal","Phone":"+49-30-555-0100"}' },
  ];

  const ours = [];
  const mappings = [];
  for (const call of calls) {
    const reply = await fetch(org.loginUrl + call.path, call);
    const response = { status: reply.status, body: await reply.text(), headers: { 'Content-Type': 'application/json' } };
    mappings.push({ request: { method: call.method, url: call.path }, response });
    ours.push(await wrk(bench, org.child.pid, { ...call, url: org.loginUrl + call.path, seconds: 3 }));
  }

  const peer = await bootWireMock(bench, mappings);
  /** @type {(call: (typeof calls)[number], seconds: number) => ReturnType<typeof wrk>} */
  const loadPeer = (call, seconds) => wrk(bench, peer.pid, { ...call, url: `http://127.0.0.1:${peer.port}${call.path}`, seconds });
  for (const call of bench.quick ? [] : calls) await loadPeer(call, 8); // until its compiler has settled
  for (const [i, call] of calls.entries()) {
    const theirs = (await loadPeer(call, 3)).microsEach;
    const note = `${Math.round(ours[i].perSecond).toLocaleString('en')} a second`;
    bench.row({ work: call.work, ours: ours[i].microsEach, unit: 'µs CPU', peer: 'WireMock', theirs, times: call.times, note });
  }
}
