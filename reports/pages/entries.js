// How a journal entry reads on a timeline. The lanes and the sentences are those of wire/entry.def.
import { hasWords, plainTime } from './dom.js';

/**
 * An entry with the line it came from, which keeps the digits of large numbers.
 * @typedef {{seq: number, at: string, kind: string, source: string} & Record<string, any>} Entry
 * @typedef {Record<string, {lane: string, sentences: string}>} Kinds
 */

export const LANES = ['org', 'consumer', 'target'];

/** @type {Kinds} */
let kinds = {};

/** @param {Kinds} table as entry_describe_kinds() gives it */
export const useKinds = (table) => void (kinds = table);

/** @param {Entry} entry */
export const laneOf = (entry) => (entry.point === 'target' ? 'target' : (kinds[entry.kind]?.lane ?? 'org'));

/**
 * The text for a placeholder, or undefined if the entry has no value for it.
 * @param {Entry} entry
 * @param {string} placeholder
 */
function fieldWords(entry, placeholder) {
  const [path, noun] = placeholder.split(':');
  const value = path.split(/[.[\]]+/).filter(Boolean).reduce((/** @type {any} */ parent, key) => parent?.[key], entry);
  if (value == null || value === false || (value === 0 && !noun)) return undefined;
  if (!noun) return value === true ? '' : typeof value === 'string' ? value : JSON.stringify(value);
  const count = typeof value === 'object' ? Object.keys(value).length : value;
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * The first of its kind's sentences whose placeholders all have a value, as in entry_sentence().
 * @param {Entry} entry
 */
export function sentenceOf(entry) {
  for (const sentence of kinds[entry.kind]?.sentences.split('|') ?? []) {
    const parts = sentence.split(/\$\{(.*?)\}/).map((part, i) => (i % 2 ? fieldWords(entry, part) : part));
    if (!parts.includes(undefined)) return parts.join('');
  }
  return entry.kind;
}

/**
 * 'fault' for scripted trouble, 'bad' for what went wrong, 'quiet' for routine, else 'plain'.
 * @param {Entry} entry
 */
export function toneOf({ kind, status }) {
  if (kind === 'fault' || kind === 'moved') return 'fault';
  if (['refused', 'rejected', 'error', 'lost', 'dead-lettered'].includes(kind) || ['failed', 'incomplete'].includes(status)) return 'bad';
  if (kind === 'call' && !(status >= 200 && status < 300)) return 'bad';
  return ['request', 'keepalive', 'log', 'output', 'stepped'].includes(kind) ? 'quiet' : 'plain';
}

/**
 * @param {string} line
 * @returns {Entry}
 */
export const entryOf = (line) => Object.defineProperty(JSON.parse(line), 'source', { value: line, enumerable: false });

/**
 * Whether its row, or what is shown when it is chosen, has all the words.
 * @param {Entry} entry
 * @param {string[]} words
 */
export function entryHasWords(entry, words) {
  const values = Object.entries(entry).map(([key, value]) => (['seq', 'ms'].includes(key) ? '' : typeof value === 'object' ? JSON.stringify(value) : value));
  return hasWords([plainTime(entry.at), sentenceOf(entry), ...values].join('\n'), words);
}

/**
 * A test of unparsed lines that passes at least those whose entries have the words, and is far quicker.
 * @param {string[]} words
 * @returns {(line: string) => boolean}
 */
export function mayHaveWords(words) {
  // A count and its plural are in neither the line nor the sentence, so a number or a last "s" may prove nothing.
  const pieces = words.flatMap((word) => word.match(/[a-z]+|\d+/g) ?? []).map((piece) => piece.replace(/s$/, ''));
  /** @type {Map<string | undefined, RegExp[]>} */
  const needed = new Map(
    Object.entries(kinds).map(([kind, { sentences }]) => [
      kind,
      pieces.filter((piece) => !sentences.toLowerCase().includes(piece) && !(/\{\w+:/.test(sentences) && /\d/.test(piece))).map((piece) => new RegExp(piece, 'i')),
    ]),
  );
  return (line) => needed.get(/"kind":"(.*?)"/.exec(line)?.[1])?.every((piece) => piece.test(line)) ?? true;
}
