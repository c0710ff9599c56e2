// @ts-nocheck: tests carry no types.
// Small scenarios for the tests of the runner itself.
import fs from 'node:fs';
import path from 'node:path';

import { orgsim, scratch } from './support.js';

export const ORDERS = 'sender: {eventType: platform-event, channelName: /event/Order__e}';
export const ACCOUNTS = 'sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}';
export const START = 'start: {}';
export const order = (more = '') => `publish: {channel: /event/Order__e, fields: {Ref__c: "r\${n}"}${more && ', '}${more}}`;

/** A scenario's text: `head` takes the first line, so that the first step is on line 3. */
export const scenario = (head, ...steps) => `${head}\nsteps:\n${steps.map((step) => `  - ${step}\n`).join('')}`;

export const PASSING = scenario(ORDERS, START, order(), 'expect: {target: 1}');
export const FAILING = scenario(ORDERS, START, order(), 'expect: {target: 2}');

/** Runs `files` from a new folder, with a report. Gives the outcome, the `folder`, `read(name)` and `results`. */
export async function run(t, files, ...args) {
  const folder = scratch(t, typeof files === 'string' ? { 'a.yaml': files } : files);
  const read = (name) => fs.readFileSync(path.join(folder, name), 'utf8');
  const target = typeof files === 'string' ? 'a.yaml' : '.';
  const outcome = await orgsim(['run', target, '--report', 'report', ...args], { cwd: folder });
  const reported = fs.existsSync(path.join(folder, 'report/results.json'));
  return { ...outcome, folder, read, results: reported ? JSON.parse(read('report/results.json')) : undefined };
}
