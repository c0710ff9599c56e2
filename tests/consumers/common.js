import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { reshape } from './contents.js';

export const settings = JSON.parse(readFileSync(process.env.ORGSIM_SETTINGS, 'utf8'));
export const { sender } = settings;
export const flaw = (name) => process.argv.slice(2).includes(name);

/** Node's fetch takes longer to load than most scenarios take to run. */
export function call(url, { method = 'POST', headers = {}, body = '', signal } = {}) {
  return new Promise((resolve, reject) => {
    const outgoing = request(url, { method, headers, signal }, (reply) => {
      reply.toArray().then((chunks) => {
        const text = flaw('chunks-decoded-apart') ? chunks.join('') : Buffer.concat(chunks).toString();
        resolve({ status: reply.statusCode, headers: reply.headers, text });
      }, reject);
    });
    outgoing.on('error', reject).end(body);
  });
}

let current;
export const session = {
  forget: () => (current = undefined),
  async get() {
    if (current) return current;
    const { clientId, clientSecret, loginUrl } = settings;
    const reply = await call(`${loginUrl}/services/oauth2/token`, {
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
      body: String(new URLSearchParams({ grant_type: 'client_credentials', client_id: clientId, client_secret: clientSecret })),
    });
    if (reply.status !== 200 && !flaw('maintenance-page-parsed')) throw new Error(`login: ${reply.status}`);
    return (current = JSON.parse(reply.text));
  },
};

const file = `${settings.stateDir}/position`;
export const position = {
  value: existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : null,
  save(value) {
    position.value = value;
    if (flaw('position-in-memory')) return;
    if (flaw('position-on-a-timer')) setTimeout(writePosition, 1000, value);
    else writePosition(value);
  },
};

function writePosition(value) {
  if (flaw('position-overwritten')) return writeFileSync(file, JSON.stringify(value));
  writeFileSync(`${file}.new`, JSON.stringify(value));
  renameSync(`${file}.new`, file);
}

/** The sink of a consumer with a database of its own, which is broken while TABLE.broken exists. */
async function store(row) {
  await sleep(1);
  if (existsSync(`${process.env.TABLE}.broken`)) return {};
  appendFileSync(process.env.TABLE, `${row}\n`);
  return { status: 200 };
}

function send(body) {
  const signal = flaw('target-awaited-for-ever') ? undefined : AbortSignal.timeout(30_000);
  return call(settings.targetUrl, flaw('gzip') ? { body: gzipSync(body), headers: { 'content-encoding': 'gzip' }, signal } : { body, signal });
}

export async function post(value) {
  if (flaw('login-per-event')) {
    session.forget();
    await session.get();
  }
  const body = typeof value === 'string' ? value : JSON.stringify(value);
  for (let tries = 1; ; tries++) {
    const reply = await (process.env.TABLE ? store(body) : send(body)).catch(() => ({}));
    if (reply.status === 200 || flaw('target-not-retried')) return;
    if (flaw('only-a-status-is-retried') && !reply.status) return;
    if (flaw('4xx-is-final') && reply.status < 500) return;
    if (flaw('target-given-up') && tries === 5) return;
    await sleep(tries > 50 ? 60_000 : 100);
  }
}

/** Hands on one event, and moves the position with `advance`. */
export async function handle(value, advance) {
  if (flaw('position-on-receipt')) advance();
  const message = reshape(value, process.argv.slice(2));
  if (process.env.MIRROR) await (await import('./mirror.js')).mirror(message && (message.payload ?? message));
  else if (message) await post(message);
  if (!flaw('position-on-receipt')) advance();
}
