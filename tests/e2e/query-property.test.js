// Random WHERE and ORDER BY clauses, answered by the org and by a naive evaluator. SEED picks other clauses.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { serve } from './support.js';

const SEED = Number(process.env.SEED ?? 1);
const ROWS = 80;
const QUERIES = 600;

let state = SEED;
function below(bound) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * bound);
}
const pick = (choices) => choices[below(choices.length)];
const some = (least, most, make) => Array.from({ length: least + below(most - least + 1) }, make);

const quote = (text) => `'${text.replace(/['\\]/g, '\\$&')}'`;
const ORDERED = ['=', '!=', '<', '<=', '>', '>=', 'IN', 'NOT IN'];

// For each field: its type, the values that rows and literals share, and what a value is compared by.
const FIELDS = {
  Text__c: {
    type: 'text',
    values: ['a', 'A', 'ab', 'Ab_', 'B', 'b%', 'ä', 'Äb', 'Я', 'яa', "o'b", 'a\\b', '10', '9'],
    operators: [...ORDERED, 'LIKE', 'LIKE'],
    literal: quote,
    key: (text) => text.toUpperCase(),
    orderedNull: '',
  },
  Number__c: { type: { type: 'number', scale: 2 }, values: [-3, -0.5, 0, 0.1, 9, 10, 19.99], operators: ORDERED },
  Day__c: { type: 'date', values: ['1969-12-31', '2024-02-29', '2026-01-05', '2026-01-06'], operators: ORDERED },
  Moment__c: {
    type: 'dateTime',
    values: ['2026-01-05T10:00:00Z', '2026-01-05T11:00:00+01:00', '2026-01-05T10:00:01Z', '2026-01-04T23:00:00-12:00'],
    operators: ORDERED,
    key: Date.parse,
  },
  Flag__c: { type: 'checkbox', values: [true, false], operators: ['=', '!='], whenNull: false },
};

/** A field of the row or of its parent. */
function randomColumn() {
  const name = pick(Object.keys(FIELDS));
  const { key = (value) => value, whenNull = null, ...field } = FIELDS[name];
  const keyOf = (value) => (value === null || value === undefined ? whenNull : key(value));
  const inParent = below(4) === 0;
  return {
    ...field,
    keyOf,
    path: inParent ? `Parent__r.${name}` : name,
    read: (row) => keyOf((inParent ? row.parent : row.fields)?.[name]),
  };
}

function randomLike({ path, read }) {
  const pieces = [['%', '.*'], ['%', '.*'], ['_', '.'], ['A', 'a'], ['b', 'b'], ['Ä', 'ä'], ['\\%', '%'], ['\\_', '_'], ['\\\\', '\\\\']];
  const chosen = some(1, 3, () => pick(pieces));
  const pattern = new RegExp(`^${chosen.map((piece) => piece[1]).join('')}$`, 'iu');
  return {
    soql: `${path} LIKE '${chosen.map((piece) => piece[0]).join('')}'`,
    holds: (row) => read(row) !== null && pattern.test(read(row)),
  };
}

const UNKNOWN = null;
const ORDERINGS = { '<': (a, b) => a < b, '<=': (a, b) => a <= b, '>': (a, b) => a > b, '>=': (a, b) => a >= b };

function randomComparison() {
  const column = randomColumn();
  const { path, read, keyOf, literal = String } = column;
  const operator = pick(column.operators);
  if (operator === 'LIKE') return randomLike(column);
  if (operator in ORDERINGS) {
    const value = pick(column.values);
    const holds = (row) => {
      const own = read(row) ?? column.orderedNull;
      return own === undefined ? UNKNOWN : ORDERINGS[operator](own, keyOf(value));
    };
    return { soql: `${path} ${operator} ${literal(value)}`, holds };
  }
  const listed = operator.endsWith('IN');
  const values = some(1, listed ? 4 : 1, () => pick([null, ...column.values]));
  const literals = values.map((value) => (value === null ? 'null' : literal(value))).join(', ');
  return {
    soql: `${path} ${operator} ${listed ? `(${literals})` : literals}`,
    holds: (row) => values.map(keyOf).includes(read(row)) === ['=', 'IN'].includes(operator),
  };
}

function randomCondition(depth) {
  const operator = depth === 0 ? null : pick([null, 'AND', 'OR', 'OR', 'NOT']);
  if (!operator) return randomComparison();
  const operands = some(2, 3, () => randomCondition(depth - 1));
  if (operator === 'NOT') return { soql: `NOT (${operands[0].soql})`, holds: (row) => (operands[0].holds(row) === UNKNOWN ? UNKNOWN : !operands[0].holds(row)) };
  return {
    soql: operands.map((operand) => `(${operand.soql})`).join(` ${operator} `),
    holds: (row) => {
      const results = operands.map((operand) => operand.holds(row));
      const decisive = operator === 'OR';
      if (results.includes(decisive)) return decisive;
      return results.includes(UNKNOWN) ? UNKNOWN : !decisive;
    },
  };
}

function randomSortKey() {
  const { path, read } = randomColumn();
  const direction = pick(['', 'ASC', 'DESC']);
  const nulls = pick(['', 'NULLS FIRST', 'NULLS LAST']);
  const compare = (a, b) => {
    if (a === b) return 0;
    if (a === null || b === null) return (a === null) === (nulls === 'NULLS LAST') ? 1 : -1;
    return a < b === (direction === 'DESC') ? 1 : -1;
  };
  return { soql: `${path} ${direction} ${nulls}`, compare: (a, b) => compare(read(a), read(b)) };
}

async function createRows(org) {
  const fields = Object.fromEntries(Object.entries(FIELDS).map(([name, { type }]) => [name, type]));
  fields.Parent__c = { type: 'lookup', referenceTo: 'Row__c' };
  await org.steps({ define: { objects: { Row__c: { fields } } } });
  const rows = [];
  while (rows.length < ROWS) {
    const parent = below(3) ? pick(rows) : undefined;
    const given = Object.entries(FIELDS).filter(() => below(5));
    const row = { parent: parent?.fields, fields: Object.fromEntries(given.map(([name, { values }]) => [name, pick(values)])) };
    const { body } = await org.rest('POST', '/sobjects/Row__c', { ...row.fields, Parent__c: parent?.id });
    assert.ok(body.id, JSON.stringify(body));
    rows.push({ ...row, id: body.id });
  }
  return rows;
}

test(`the org agrees with a naive evaluator (seed ${SEED})`, async (t) => {
  const org = await serve(t);
  const rows = await createRows(org);
  const headers = { Authorization: `Bearer ${await org.token()}` };
  let selective = 0;
  for (let n = 0; n < QUERIES; n++) {
    const where = randomCondition(3);
    const keys = some(0, 3, randomSortKey);
    const [limit, offset] = below(3) ? [ROWS, 0] : [below(20), below(10)];
    const order = [...keys.map((key) => key.soql), 'Id'].join(', ');
    const soql = `SELECT Id FROM Row__c WHERE ${where.soql} ORDER BY ${order} LIMIT ${limit} OFFSET ${offset}`;
    const matching = rows.filter(where.holds).sort((a, b) => keys.map((key) => key.compare(a, b)).find(Boolean) ?? 0);
    selective += matching.length > 0 && matching.length < ROWS;

    const reply = await fetch(`${org.loginUrl}/services/data/v62.0/query?q=${encodeURIComponent(soql)}`, { headers });
    const body = await reply.json();
    const expected = matching.slice(offset, offset + limit).map((row) => row.id);
    assert.deepEqual(body.records?.map((record) => record.Id), expected, `${soql}\n${body[0]?.message ?? ''}`);
  }
  assert.ok(selective > QUERIES / 2, 'most conditions should keep some rows and drop others');
});
