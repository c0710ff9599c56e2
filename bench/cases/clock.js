// Consumers in virtual time, beside the real clock.
import fs from 'node:fs';
import path from 'node:path';

import { languages, python } from '../../tests/e2e/conform-support.js';
import { conformCost, scratch } from '../support.js';

const IDLE_HOUR = `name: An idle hour
sender: {eventType: platform-event, channelName: /event/Order__e, transport: cometd}
steps:
  - start: {}
  - wait: 1h
  - publish: {channel: /event/Order__e, fields: {Ref__c: order}}
  - expect: {fates: {delivered: 1}}`;

/** @param {import('../support.js').Bench} bench */
async function idleHours(bench) {
  const folder = scratch(bench, { 'hour.yaml': IDLE_HOUR });
  for (const [language, build] of Object.entries(languages).slice(0, bench.quick ? 1 : undefined)) {
    const command = await build(folder);
    const { cpu } = await conformCost(['--suite', path.join(folder, 'hour.yaml'), '--report', folder, '--', ...command]);
    const [{ durationMs }] = JSON.parse(fs.readFileSync(path.join(folder, 'results.json'), 'utf8')).scenarios;
    bench.row({
      work: `An idle hour of a ${language} consumer, with its start`,
      ours: durationMs / 1000,
      unit: 's',
      under: language === 'Java' ? 3 : 1,
      note: `${cpu.toFixed(1)} s CPU, with the trial start`,
    });
  }
}

/**
 * The CometD scenarios that the real clock runs too.
 * @param {import('../support.js').Bench} bench
 * @param {string} pause in seconds
 * @param {number} times
 */
async function besideRealTime(bench, pause, times) {
  const folder = scratch(bench);
  const args = ['--features', 'cometd', '--report', folder, '--', ...python('consumer.py', pause)];
  const real = await conformCost(['--clock', 'real', ...(bench.quick ? ['--filter', 'events-arrive'] : []), ...args]);
  /** @type {{file: string, status: string}[]} */
  const scenarios = JSON.parse(fs.readFileSync(path.join(folder, 'results.json'), 'utf8')).scenarios;
  const same = scenarios.filter((each) => each.status === 'passed').flatMap((each) => ['--filter', each.file]);
  const virtual = await conformCost([...same, ...args]);
  bench.row({
    work: `conform, against a Python consumer that pauses ${pause} s`,
    ours: virtual.seconds,
    unit: 's',
    peer: 'real time',
    theirs: real.seconds,
    times,
    note: `${virtual.passed} and ${real.passed} passed; ${virtual.cpu.toFixed(1)} and ${real.cpu.toFixed(1)} s CPU`,
  });
}

/** @param {import('../support.js').Bench} bench */
export default async function (bench) {
  await idleHours(bench);
  await besideRealTime(bench, '3', 3);
  // The target is to be at most a fifth slower. Without any pause, the consumer would fail for a retry storm.
  await besideRealTime(bench, '0.001', 0.83);
}
