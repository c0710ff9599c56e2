// Serving platform events over CometD, beside faye: a backlog to one subscriber, and live events to many.
import http from 'node:http';
import path from 'node:path';
import { launch, measure, memoryMb, root, serve, until } from '../support.js';

const channel = '/event/Order__e';
const text = 'x'.repeat(150);
const agent = new http.Agent({ keepAlive: true, maxFreeSockets: 2000 });

/**
 * Handshakes and subscribes. Gives a function that polls until it has counted that many events.
 * @param {string} url
 * @param {string} token
 */
async function subscriber(url, token) {
  const headers = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json', Cookie: '' };
  /** @type {(message: object) => Promise<string>} */
  const send = (message) =>
    new Promise((resolve, reject) => {
      const request = http.request(url, { method: 'POST', headers, agent }, (reply) => {
        headers.Cookie ||= reply.headers['set-cookie']?.[0].split(';')[0] ?? '';
        let body = '';
        reply.setEncoding('latin1').on('data', (piece) => (body += piece));
        reply.on('end', () => (body.includes('"successful":true') ? resolve(body) : reject(new Error(body))));
      });
      request.on('error', reject).end(JSON.stringify([message]));
    });
  const greeting = await send({ channel: '/meta/handshake', version: '1.0', supportedConnectionTypes: ['long-polling'] });
  const { clientId } = JSON.parse(greeting)[0];
  const connect = { channel: '/meta/connect', clientId, connectionType: 'long-polling' };
  await send({ ...connect, advice: { timeout: 0 } });
  await send({ channel: '/meta/subscribe', clientId, subscription: channel });
  return async (/** @type {number} */ count) => {
    for (let got = 0; got < count; ) got += (await send(connect)).split('"replayId"').length - 1;
  };
}

/**
 * @typedef {object} Server
 * @property {number} pid
 * @property {() => ReturnType<typeof subscriber>} subscribe
 * @property {(count: number) => Promise<unknown>} publish
 */

/** @type {(bench: import('../support.js').Bench) => Promise<Server>} */
async function ours(bench) {
  const org = await serve(bench);
  await org.steps({ define: { timeouts: { reconnect: '10m' } } });
  const token = await org.token();
  return {
    pid: org.child.pid,
    subscribe: () => subscriber(`${org.loginUrl.replace('localhost', '127.0.0.1')}/cometd/62.0`, token),
    publish: (count) => org.steps({ publish: { channel, fields: { Ref__c: text, Qty__c: 2 }, count } }),
  };
}

/** @type {(bench: import('../support.js').Bench) => Promise<Server>} */
async function faye(bench) {
  const child = launch(process.execPath, [path.join(root, 'bench/peers/faye.js')]);
  bench.after(() => (child.kill(), child.done));
  await until(() => child.out.includes('\n'));
  const url = `http://127.0.0.1:${JSON.parse(child.out).port}`;
  return {
    pid: Number(child.pid),
    subscribe: () => subscriber(`${url}/cometd`, 'none'),
    publish: (count) => fetch(`${url}/burst?${new URLSearchParams({ channel, text, count: String(count) })}`),
  };
}

/**
 * The server's CPU time for each delivery, after a round to warm up. faye keeps no log, so it routes an event as
 * it is published: only we can leave publishing out, and do so where `apart` is set.
 * @param {Server} server
 * @param {{subscribers: number, burst: number, rounds: number, apart?: boolean}} load
 */
async function microsEach(server, { subscribers, burst, rounds, apart }) {
  /** @type {Awaited<ReturnType<typeof subscriber>>[]} */
  const readers = [];
  while (readers.length < subscribers) readers.push(await server.subscribe());
  const read = () => Promise.all(readers.map((reader) => reader(burst)));
  let micros = 0;
  for (let round = 0; round <= rounds; round++) {
    if (apart) await server.publish(burst);
    const cost = await measure(server.pid, () => Promise.all([read(), apart || server.publish(burst)]));
    micros += round > 0 ? cost.cpuMicros : 0;
  }
  return micros / (subscribers * burst * rounds);
}

/** @param {import('../support.js').Bench} bench */
export default async function (bench) {
  bench.after(() => agent.destroy());
  const unit = 'µs CPU an event';
  for (const burst of bench.quick ? [100] : [1000, 10_000]) {
    const load = { subscribers: 1, burst, rounds: bench.quick ? 1 : 200_000 / burst };
    bench.row({
      work: `Serve CometD, ${burst} events a poll`,
      ours: await microsEach(await ours(bench), { ...load, apart: true }),
      unit,
      peer: 'faye',
      theirs: await microsEach(await faye(bench), load),
      times: 10,
    });
  }
  for (const subscribers of bench.quick ? [10] : [100, 1000]) {
    const load = { subscribers, burst: 100, rounds: bench.quick ? 1 : 5000 / subscribers };
    const server = await ours(bench);
    await server.subscribe(); // and never polls: a stalled subscriber must slow nobody
    bench.row({
      work: `Publish and serve CometD to ${subscribers} subscribers`,
      ours: await microsEach(server, load),
      unit,
      peer: 'faye',
      theirs: await microsEach(await faye(bench), load),
      note: `${memoryMb(server.pid, 'peak').toFixed(0)} MB at most`,
    });
  }
}
