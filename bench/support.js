// What benchmark cases share. A case is a file in cases/ whose default export takes a Bench.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';

import { orgsim, scratch } from '../tests/e2e/support.js';

export { launch, orgsim, program, root, scratch, serve, start, until } from '../tests/e2e/support.js';

/** Another build of orgsim, for the rows that compare with an earlier release. */
export const earlier = process.env.ORGSIM_EARLIER && path.resolve(process.env.ORGSIM_EARLIER);

/**
 * One line of the table. Every figure is a cost, so less is better.
 * @typedef {object} Row
 * @property {string} work
 * @property {number} ours
 * @property {string} unit such as "µs CPU an event", "ms" or "MB"
 * @property {string} [peer] its name
 * @property {number} [theirs] in the same unit, from the same run
 * @property {number} [times] the target: theirs / ours is at least this
 * @property {number} [under] the target: ours is below this
 * @property {string} [note] a rate, a size, memory
 */

/**
 * Stands in for a test's context, so that `serve(bench)`, `start(bench, ...)` and `scratch(bench)` clean up.
 * @typedef {object} Bench
 * @property {(row: Row) => void} row
 * @property {(cleanUp: () => unknown) => void} after
 * @property {boolean} quick a tiny run that only shows that the case works: use small sizes
 */

/**
 * The CPU time of a process's living threads, in µs.
 * @param {number} pid
 */
export function cpuMicros(pid) {
  let nanos = 0;
  for (const thread of fs.readdirSync(`/proc/${pid}/task`)) {
    try {
      nanos += parseInt(fs.readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'));
    } catch {
      // The thread ended meanwhile.
    }
  }
  return nanos / 1000;
}

/**
 * Resident memory in MB.
 * @param {number} pid
 * @param {'now' | 'peak'} [when]
 */
export function memoryMb(pid, when = 'now') {
  const status = fs.readFileSync(`/proc/${pid}/status`, 'utf8');
  return Number(status.match(when === 'now' ? /VmRSS:\s*(\d+)/ : /VmHWM:\s*(\d+)/)?.[1]) / 1024;
}

/**
 * What `work` costs: its wall time, and the CPU time that the process `pid` spent meanwhile.
 * @template T
 * @param {number} pid
 * @param {() => Promise<T>} work
 */
export async function measure(pid, work) {
  const cpuBefore = cpuMicros(pid);
  const started = performance.now();
  const result = await work();
  return { result, wallMs: performance.now() - started, cpuMicros: cpuMicros(pid) - cpuBefore };
}

/**
 * Runs orgsim, which must end with the `expected` status, and gives its wall time in ms.
 * @param {string[]} args
 * @param {string} [cwd]
 * @param {string} [build] another orgsim to run
 */
export async function timed(args, cwd, expected = 0, build = undefined) {
  const started = performance.now();
  const { status, stdout, stderr } = await orgsim(args, { cwd, program: build });
  if (status !== expected) throw new Error(`orgsim ${args.join(' ')}: ${stdout.replace(/^PASS .*\n/gm, '')}${stderr}`);
  return performance.now() - started;
}

/** @param {number[]} values */
export const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

/**
 * Loads a server with wrk on 16 connections, and fails unless every reply is a success.
 * @param {Bench} bench
 * @param {number} pid the server's
 * @param {{url: string, method?: string, headers?: Record<string, string>, body?: string, seconds?: number}} load
 */
export async function wrk(bench, pid, { url, method = 'GET', headers = {}, body, seconds = 2 }) {
  const folder = scratch(bench, {
    'load.lua': `wrk.method = "${method}"\n${body === undefined ? '' : `wrk.body = [==[${body}]==]`}`,
  });
  const options = Object.entries(headers).flatMap(([name, value]) => ['-H', `${name}: ${value}`]);
  options.push('-t1', '-c16', `-d${bench.quick ? 1 : seconds}s`, '--timeout', '30s', '-s', path.join(folder, 'load.lua'));
  const cost = await measure(pid, () => promisify(execFile)('wrk', [...options, url.replace('localhost', '127.0.0.1')]));
  const requests = Number(cost.result.stdout.match(/(\d+) requests in/)?.[1]);
  if (!requests || /Non-2xx/.test(cost.result.stdout)) throw new Error(`${url}: ${cost.result.stdout}`);
  return { requests, microsEach: cost.cpuMicros / requests, perSecond: (1000 * requests) / cost.wallMs };
}

/** The CPU time of the children that have ended, and of theirs, in seconds. */
function childrenCpu() {
  const fields = fs.readFileSync('/proc/self/stat', 'utf8').replace(/.*\) /s, '').split(' ');
  return (Number(fields[13]) + Number(fields[14])) / 100;
}

/**
 * Runs `orgsim conform`, which must pass. The CPU time includes the consumer's.
 * @param {string[]} args
 */
export async function conformCost(args) {
  const cpuBefore = childrenCpu();
  const started = performance.now();
  const run = await orgsim(['conform', ...args], { timeout: 0 });
  if (run.status !== 0) throw new Error(run.stdout + run.stderr);
  return { seconds: (performance.now() - started) / 1000, cpu: childrenCpu() - cpuBefore, passed: run.stdout.match(/(\d+) passed/)?.[1] };
}
