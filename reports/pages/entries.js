// How each kind of journal entry reads on a timeline. wire/entry.h has the fields.
import { counted } from './dom.js';

/**
 * An entry with the line it came from, which is searched and shown exactly.
 * @typedef {{seq: number, at: string, kind: string, line: string} & Record<string, any>} Entry
 */

export const LANES = ['org', 'consumer', 'target'];

/** @param {Entry} e */
const eventRange = (e) => (e.count === 1 ? `event ${e.first}` : `${counted(e.count, 'event')}, ${e.first} to ${e.last}`);

/**
 * For each kind: its lane ('step' runs across all of them) and its sentence.
 * @type {Record<string, [string, (entry: Entry) => string]>}
 */
const KINDS = {
  step: ['step', (e) => `${e.step} ${typeof e.arguments === 'string' ? e.arguments : (JSON.stringify(e.arguments) ?? '')}`],
  lost: ['org', (e) => `${e.send} lost: its call had ended`],
  request: ['org', (e) => `Request at ${e.point}`],
  refused: ['org', (e) => `Refused ${e.point}: ${e.code}`],
  fault: ['org', (e) => `Fault at ${e.point}: ${e.effect}`],
  login: ['org', (e) => `${e.user} signed in (${e.grant})`],
  written: ['org', (e) => `Saved ${counted(e.records, 'record')}`],
  basket: ['org', (e) => `Basket of ${counted(e.records, 'record')}: ${e.status}`],
  published: ['org', (e) => `Published event ${e.event}: ${e.changeType ?? ''} ${e.topics?.[0] ?? ''}`],
  subscribed: ['org', (e) => `Subscribed from ${e.from}: ${e.managed ?? e.topic}`],
  delivered: ['org', (e) => `Sent ${eventRange(e)}`],
  withheld: ['org', (e) => `Withheld event ${e.event}: ${e.reason}`],
  keepalive: ['org', () => 'Keep-alive'],
  unsubscribed: ['org', (e) => `Subscription ended: ${e.reason}`],
  committed: ['org', (e) => (e.cleared ? 'Committed position cleared' : `Committed replay ID ${e.replayId}`)],
  moved: ['org', () => 'Moved: old replay IDs are invalid'],
  call: ['target', (e) => `${e.status || 'No reply'} ${e.method} ${e.path}`],
  observed: ['target', (e) => `Found ${counted(e.markers.length, 'marker')}`],
  output: ['consumer', (e) => e.text],
  started: ['consumer', (e) => `Started ${e.channel}`],
  stopped: ['consumer', (e) => `${e.killed ? 'Killed' : 'Stopped'} ${e.channel}`],
  received: ['consumer', (e) => (e.replayId ? `Received replay ID ${e.replayId}` : 'Received a message')],
  passed: ['consumer', (e) => `Passed over replay ID ${e.replayId}: ${e.reason}`],
  saved: ['consumer', (e) => (e.replayId ? `Saved position ${e.replayId}` : 'Cleared its position')],
  error: ['consumer', (e) => `${e.code}: ${e.text}`],
  run: ['consumer', (e) => `Run ${e.status}: ${counted(e.records ?? 0, 'record')}`],
  log: ['consumer', (e) => e.text],
  stepped: ['consumer', (e) => `Step: ${e.step}`],
  accepted: ['consumer', (e) => `Written by ${e.step}`],
  finished: ['consumer', (e) => `Flow ${e.status}${e.error ? `: ${e.error.code}` : ''}`],
  queued: ['consumer', (e) => `Queued on ${e.queue}`],
  dequeued: ['consumer', (e) => `Left ${e.queue}`],
  'dead-lettered': ['consumer', (e) => `Dead-lettered from ${e.queue}`],
  mail: ['consumer', (e) => `Mail to ${e.to}: ${e.subject}`],
  posted: ['consumer', (e) => `Answered ${e.status} to ${e.path}`],
  tier: ['consumer', (e) => `${counted(e.roots, 'root')}: ${e.tier}`],
};

/** @param {Entry} entry */
export const laneOf = (entry) => (entry.point === 'target' ? 'target' : (KINDS[entry.kind]?.[0] ?? 'org'));

/** @param {Entry} entry */
export const sentenceOf = (entry) => KINDS[entry.kind]?.[1](entry) ?? entry.kind;

/**
 * 'fault' for scripted trouble, 'bad' for what went wrong, 'quiet' for routine, else 'plain'.
 * @param {Entry} entry
 */
export function toneOf({ kind, status }) {
  if (kind === 'fault' || kind === 'moved') return 'fault';
  if (['refused', 'error', 'lost', 'dead-lettered'].includes(kind) || ['failed', 'incomplete'].includes(status)) return 'bad';
  if (kind === 'call' && !(status >= 200 && status < 300)) return 'bad';
  return ['request', 'keepalive', 'log', 'output', 'stepped'].includes(kind) ? 'quiet' : 'plain';
}

/**
 * @param {string} line
 * @returns {Entry}
 */
export const entryOf = (line) => Object.assign(JSON.parse(line), { line });

/**
 * The entries that tell of one event, and the scripted trouble around them.
 * @param {Entry[]} entries
 * @param {{event: number, replayId: string}} outcome
 */
export function storyOf(entries, { event, replayId }) {
  const messages = new Set(entries.filter((e) => e.replayId === replayId && e.message).map((e) => e.message));
  return entries.filter(
    (e) =>
      e.event === event ||
      e.replayId === replayId ||
      messages.has(e.message) ||
      (e.kind === 'delivered' && e.first <= event && event <= e.last) ||
      ['fault', 'moved', 'refused', 'error', 'subscribed', 'unsubscribed', 'started', 'stopped'].includes(e.kind),
  );
}
