// The org's cost for each kind of query, on 2,000 Accounts with five Contacts each.
import { serve, wrk } from '../support.js';

const QUERIES = {
  '10 rows': 'SELECT Id, Name, Phone FROM Account LIMIT 10',
  '1 row in 2,000': "SELECT Id, Name, Phone FROM Account WHERE Name = 'Customer 1234'",
  'a page of 2,000 rows, 5 fields': 'SELECT Id, Name, Phone, Industry, NumberOfEmployees FROM Account',
  'the first 10 by name': 'SELECT Id, Name FROM Account ORDER BY Name LIMIT 10',
  'LIKE over 2,000 rows': "SELECT Id FROM Account WHERE Name LIKE '%mer 12_4'",
  '2,000 rows with their parent': 'SELECT LastName, Account.Name FROM Contact LIMIT 2000',
  '300 rows with 5 children each': 'SELECT Name, (SELECT LastName FROM Contacts) FROM Account LIMIT 300',
  'a semi-join': "SELECT Name FROM Account WHERE Id IN (SELECT AccountId FROM Contact WHERE LastName = 'Weber 7')",
  'GROUP BY over 2,000 rows': 'SELECT Industry, COUNT(Id), SUM(NumberOfEmployees) FROM Account GROUP BY Industry',
  'ROLLUP over 2,000 rows': 'SELECT Industry, COUNT(Id) FROM Account GROUP BY ROLLUP(Industry)',
};

/** @param {import('../support.js').Bench} bench */
export default async function (bench) {
  const org = await serve(bench);
  const fields = { Name: 'Customer ${n}', Phone: '+49-30-555-${n}', Industry: 'Energy', NumberOfEmployees: '${n}' };
  const contacts = { object: 'Contact', count: 2000, fields: { LastName: 'Weber ${n}', Account: { Name: fields.Name } } };
  await org.steps({ create: { object: 'Account', count: 2000, fields } }, Array(5).fill({ create: contacts }));
  const headers = { Authorization: `Bearer ${await org.token()}` };
  const loads = [...Object.entries(QUERIES), ['a search of 2,000 rows', 'FIND {1234} RETURNING Account(Name)']];
  for (const [work, soql] of loads.slice(0, bench.quick ? 1 : undefined)) {
    const url = `${org.loginUrl}/services/data/v62.0/${soql.startsWith('FIND') ? 'search' : 'query'}?q=${encodeURIComponent(soql)}`;
    const { microsEach, perSecond } = await wrk(bench, org.child.pid, { url, headers, seconds: 1 });
    bench.row({ work: `SOQL: ${work}`, ours: microsEach, unit: 'µs CPU a query', note: `${Math.round(perSecond)}/s` });
  }
}
