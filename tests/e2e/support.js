// @ts-nocheck: tests carry no types.
// What the end-to-end tests share: the program, scratch folders, a served org, and waiting on a condition.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const program = path.resolve(root, process.env.ORGSIM ?? 'build/orgsim');

/** A new folder holding `files` ({name: text}), removed after the test `t`. */
export function scratch(t, files = {}) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'orgsim-test-'));
  t.after(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  return folder;
}

/**
 * Starts a program. The child's `out` and `err` grow as it prints, and `done` gives
 * {status, signal, stdout, stderr}. A sanitizer's report fails the test whatever the exit status.
 * @returns {import('node:child_process').ChildProcess & {pid: number, out: string, err: string,
 *   done: Promise<{status: number | null, signal: string | null, stdout: string, stderr: string}>}}
 */
export function launch(command, args, { env, input, ...options } = {}) {
  const child = spawn(command, args, {
    timeout: 240_000,
    killSignal: 'SIGKILL',
    ...options,
    env: { ...process.env, ...env },
  });
  child.out = child.err = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (child.out += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (child.err += text));
  child.stdin.on('error', () => {}).end(input);
  child.done = once(child, 'close').then(([status, signal]) => {
    assert.doesNotMatch(child.err, /ERROR: \w+Sanitizer|runtime error:|-CRITICAL \*\*/);
    return { status, signal, stdout: child.out, stderr: child.err };
  });
  return child;
}

/** `options.program` names another build than the one under test. */
const launchOrgsim = (args, { program: build = program, ...options } = {}) => launch(build, args, options);

/** Runs orgsim to its end. */
export const orgsim = (args, options) => launchOrgsim(args, options).done;

/** Starts orgsim, and stops it after the test `t`. */
export function start(t, args, options) {
  const child = launchOrgsim(args, options);
  t.after(() => (child.kill(), child.done));
  return child;
}

/** Polls until `condition` gives something truthy, and returns it. */
export async function until(condition, what = String(condition), timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await condition();
    if (value) return value;
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
    await sleep(10);
  }
}

/**
 * Starts `orgsim serve` on free ports. Gives the ready line's fields, the `child`, and
 * `steps(...)` (their results), `journal(kind?)`, `token()` and `rest(method, path, body?)`.
 */
export async function serve(t, args = [], options = {}) {
  const child = start(t, ['serve', '--port', '0', '--json', ...args], options);
  await until(() => child.out.includes('\n') || child.exitCode !== null || child.signalCode, 'the ready line');
  assert.ok(child.out.includes('\n'), `serve did not start: ${child.err}`);
  const org = { ...JSON.parse(child.out.split('\n')[0]), child };

  org.steps = async (...steps) => {
    const reply = await fetch(`${org.controlUrl}/steps`, { method: 'POST', body: JSON.stringify(steps.flat()) });
    const body = await reply.json();
    assert.equal(reply.status, 200, body.error);
    return body.results;
  };
  org.journal = async (kind) => {
    const all = [];
    for (;;) {
      const { entries } = await (await fetch(`${org.controlUrl}/journal?after=${all.at(-1)?.seq ?? 0}`)).json();
      if (entries.length === 0) return all.filter((entry) => !kind || entry.kind === kind);
      for (const entry of entries) all.push(entry);
    }
  };
  org.token = async () => {
    const body = new URLSearchParams({
      grant_type: 'client_credentials',
      client_id: org.clientId,
      client_secret: org.clientSecret,
    });
    return (await (await fetch(`${org.loginUrl}/services/oauth2/token`, { method: 'POST', body })).json()).access_token;
  };
  org.rest = async (method, url, body) => {
    const reply = await fetch(org.loginUrl + (url.startsWith('/services') ? url : `/services/data/v62.0${url}`), {
      method,
      headers: { Authorization: `Bearer ${await org.token()}`, 'Content-Type': 'application/json' },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = await reply.text();
    return { status: reply.status, headers: reply.headers, text, body: text ? JSON.parse(text) : undefined };
  };
  return org;
}
