// The console's calls to the control API, the buttons that make them, and the notice that says how they went.
import { el, fill, parseExactly } from './dom.js';

/**
 * @typedef {{name: string, type: string, readOnly: boolean, required?: boolean, values?: string[]}} Field
 * @typedef {{name: string, event: boolean, createable: boolean, deletable: boolean, nameField?: string, fields: Field[]}} OrgObject
 * @typedef {{subscription: number, transport: string, client?: string, managed?: string, delivered: number, lag: number}} Subscriber
 * @typedef {{name: string, state: string, committed?: string, uncommitted?: number}} Managed
 * @typedef {{topic: string, type: string, retained: number, lastReplayId?: string, subscribers: Subscriber[], managed: Managed[]}} Channel
 * @typedef {{fault: number, point: string, effect: string, text?: string, usesLeft?: number, holds: number}} Fault
 * @typedef {{basket: string, interface: string, mode: string, records: number, status: string}} Basket
 * @typedef {object} State
 * @property {string} session
 * @property {string} calendar
 * @property {Channel[]} channels
 * @property {OrgObject[]} objects
 * @property {Fault[]} faults
 * @property {Basket[]} baskets
 * @property {string[]} faultPoints
 * @property {string[]} errors
 * @property {string[]} flows
 * @property {{flow: unknown, running: Record<string, any>[]}} [sender]
 * @property {number} began
 * @property {number} first
 * @property {number} last
 * @typedef {{element: HTMLElement, update?: (state: State) => unknown}} Panel
 */

export const notice = el('div', { role: 'status' });
let noticeTimer = 0;

/** The session that the page shows, which every call names, and what to do after each action. */
export const shownOrg = { session: '', refresh: async () => {} };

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
 * The reply's text. A refusal is thrown in the org's own words, without its place in a request that nobody typed.
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function call(path, options) {
  const headers = path === 'state' ? undefined : { 'Orgsim-Session': shownOrg.session };
  const reply = await fetch(new URL(path, location.origin + location.pathname), { ...options, headers });
  const text = await reply.text();
  if (!reply.ok) throw new Error((text.startsWith('{') ? JSON.parse(text).error : text).replace(/^request:\d+:\d+: /, ''));
  return text;
}

/**
 * @param {string} path
 * @param {Record<string, string>} [parameters]
 */
export const read = async (path, parameters) => parseExactly(await call(parameters ? `${path}?${new URLSearchParams(parameters)}` : path));

/**
 * Runs one step, and gives its result.
 * @param {Record<string, unknown>} step
 * @returns {Promise<any>}
 */
export const runStep = async (step) => JSON.parse(await call('steps', { method: 'POST', body: JSON.stringify([step]) })).results[0];

/**
 * A button for an action, whose sentence or error is then shown. It does nothing while the action is under way, or
 * for the second half of a double click.
 * @param {string} text
 * @param {() => Promise<string | void>} action
 * @param {Partial<HTMLButtonElement>} [properties]
 */
export function actionButton(text, action, properties) {
  const button = el('button', { type: 'button', ...properties }, text);
  button.onclick = async ({ detail: clicks }) => {
    if (clicks > 1 || button.ariaDisabled === 'true') return;
    button.ariaDisabled = 'true';
    try {
      const done = await action();
      await shownOrg.refresh();
      if (done) say('passed', done);
    } catch (error) {
      say('failed', /** @type {Error} */ (error).message);
    }
    button.ariaDisabled = 'false';
  };
  return button;
}

/**
 * A form whose first button is the one that Enter presses.
 * @param {HTMLElement[]} controls
 * @param {Record<string, () => Promise<string | void>>} actions by the button's text
 */
export function form(controls, actions) {
  const buttons = Object.entries(actions).map(([text, action], i) => actionButton(text, action, i ? {} : { type: 'submit', className: 'primary' }));
  return el('form', { noValidate: true, onsubmit: (event) => event.preventDefault() }, controls, el('div', 'buttons', buttons));
}

/**
 * A place that is drawn again only when its data change, so that the reader keeps the focus and the selection.
 * @template Data
 * @param {(data: Data) => import('./dom.js').Child | import('./dom.js').Child[]} draw
 */
export function view(draw) {
  const element = el('div');
  let drawn = '';
  /** @param {Data} data */
  function show(data) {
    if (drawn !== (drawn = JSON.stringify([data]))) fill(element, draw(data));
  }
  return { element, show };
}

/**
 * @param {number} shown
 * @param {number} total
 */
export const cutNote = (shown, total) => shown < total && el('p', 'lead', `The newest ${shown} of ${total.toLocaleString('en')} are shown.`);
