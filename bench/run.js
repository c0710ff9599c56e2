// Runs the cases named on the command line, or all but the soak, and prints a Markdown table. `--quick` only tries them.
import fs from 'node:fs';
import os from 'node:os';
import { parseArgs } from 'node:util';

/** @typedef {import('./support.js').Row} Row */

const { values, positionals } = parseArgs({ options: { quick: { type: 'boolean' } }, allowPositionals: true });
const folder = new URL('cases/', import.meta.url);
const all = fs.readdirSync(folder).map((file) => file.replace(/\.js$/, ''));
const names = positionals.length ? positionals : all.filter((name) => name !== 'soak');

/** @param {number} value */
const figure = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 });

/** @param {Row} row */
function print({ work, ours, unit, peer, theirs, times, under, note }) {
  const ratio = theirs === undefined ? undefined : theirs / ours;
  const met = (times === undefined || (ratio ?? 0) >= times) && (under === undefined || ours < under);
  const verdict = times && ratio === undefined ? 'not compared' : met ? 'met' : '**missed**';
  const target = [times && `${times}x`, under && `under ${figure(under)}`].filter(Boolean).join(', ');
  const cells = [
    work,
    `${figure(ours)} ${unit}`,
    theirs === undefined ? '' : `${peer}: ${figure(theirs)}`,
    ratio === undefined ? '' : `${figure(ratio)}x`,
    target && `${target}: ${verdict}`,
    note ?? '',
  ];
  console.log(`| ${cells.join(' | ')} |`);
}

console.log(`${os.cpus().length} cores of ${os.cpus()[0].model}, Node.js ${process.versions.node}\n`);
console.log('| Work | orgsim | Peer | Ratio | Target | Note |\n|---|---|---|---|---|---|');
for (const name of names) {
  /** @type {(() => unknown)[]} */
  const cleanUps = [];
  try {
    const { default: run } = await import(new URL(`${name}.js`, folder).href);
    await run({ row: print, after: cleanUps.unshift.bind(cleanUps), quick: values.quick ?? false });
  } catch (error) {
    console.error(`${name} failed:`, error);
    process.exitCode = 1;
  }
  for (const cleanUp of cleanUps) await cleanUp();
}
process.exit();
