// The console's calls to the control API, and the notice that says how they went.
import { el, fill } from './dom.js';

/**
 * @typedef {{name: string, type: string, readOnly: boolean}} Field
 * @typedef {{subscription: number, transport: string, client?: string, managed?: string, delivered: number, lag: number}} Subscriber
 * @typedef {{name: string, state: string, committed?: string, uncommitted?: number}} Managed
 * @typedef {{topic: string, type: string, retained: number, lastReplayId?: string, subscribers: Subscriber[], managed: Managed[]}} Channel
 * @typedef {object} State
 * @property {string} calendar
 * @property {Channel[]} channels
 * @property {{name: string, event: boolean, fields: Field[]}[]} objects
 * @property {string[]} faultPoints
 * @property {string[]} errors
 * @property {boolean} senderRunning
 * @property {number} first
 * @property {number} last
 */

export const notice = el('div', { role: 'status' });
let noticeTimer = 0;

/**
 * @param {'passed' | 'failed'} tone
 * @param {string} text
 */
export function say(tone, text) {
  notice.className = `notice callout ${tone}`;
  fill(notice, text);
  clearTimeout(noticeTimer);
  noticeTimer = window.setTimeout(() => fill(notice), tone === 'failed' ? 15_000 : 2500);
}

/**
 * The reply's text. A refusal is thrown with the org's own words.
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function call(path, options) {
  const reply = await fetch(new URL(path, location.origin + location.pathname), options);
  const text = await reply.text();
  if (!reply.ok) throw new Error(text.startsWith('{') ? JSON.parse(text).error : text);
  return text;
}

/**
 * Runs one step, and gives its result.
 * @param {Record<string, unknown>} step
 * @returns {Promise<any>}
 */
export async function runStep(step) {
  const options = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify([step]) };
  return JSON.parse(await call('steps', options)).results[0];
}

/**
 * Does what the user asked, and shows the sentence that it returns or the error that it throws.
 * @param {() => Promise<string | void>} action
 */
export async function attempt(action) {
  try {
    const done = await action();
    if (done) say('passed', done);
  } catch (error) {
    say('failed', /** @type {Error} */ (error).message);
  }
}
