// The sink of a consumer that keeps each record as it now is, in a line of the file MIRROR.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { flaw } from './common.js';
import { api } from './reconcile.js';

const file = process.env.MIRROR;
const lines = readFileSync(file, 'utf8').split('\n').filter((line) => line.startsWith('{'));
const rows = new Map(lines.map((line) => JSON.parse(line)).map((row) => [row.Id, row]));
let changes = 0;

async function readAll() {
  const { records } = JSON.parse(await api('GET', `query?q=${encodeURIComponent('SELECT Id, Name FROM Account')}`));
  const present = new Map(records.map(({ Id, Name }) => [Id, { ...rows.get(Id), Id, Name }]));
  rows.clear();
  for (const [id, row] of present) rows.set(id, row);
}

function apply({ ChangeEventHeader: header, ...values }) {
  for (const Id of header.recordIds)
    if (header.changeType !== 'DELETE') rows.set(Id, { ...rows.get(Id), Id, ...values, changed: new Date() });
    else if (flaw('soft-deletes')) rows.set(Id, { ...rows.get(Id), deleted: true });
    else rows.delete(Id);
  if (header.changeType === 'UNDELETE') for (const id of header.recordIds) delete rows.get(id).deleted;
}

/** The last line counts every event, as a table of positions would. */
export async function mirror(payload) {
  if (payload?.ChangeEventHeader.changeType.startsWith('GAP')) await readAll();
  else if (payload) apply(payload);
  writeFileSync(`${file}.new`, [...[...rows.values()].map((row) => JSON.stringify(row)), `position ${++changes}\n`].join('\n'));
  renameSync(`${file}.new`, file);
}
