// Formula fields, roll-up summaries, validation rules and defaults, as a client sees them.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { open, refusal } from './own-org-support.js';

const ORG = `
changeDataCapture: [Invoice__c, Line__c]
pushTopics: {Invoices: "SELECT Id, Name, Label__c FROM Invoice__c"}
objects:
  Limits__c: {customSetting: hierarchy, fields: {Most__c: number}}
  Rate__mdt: {fields: {Vat__c: percent}}
  Account:
    fields:
      Billed__c: {rollUp: {object: Invoice__c, lookup: Account__c, function: sum, field: Net__c}}
  Invoice__c:
    fields:
      Account__c: {type: lookup, referenceTo: Account, onDelete: cascade}
      Due__c: {type: date, defaultFormula: TODAY() + 14}
      Lines__c: {rollUp: {object: Line__c, lookup: Invoice__c}}
      Net__c: {rollUp: {object: Line__c, lookup: Invoice__c, function: sum, field: Total__c, where: "!Free__c"}}
      First__c: {rollUp: {object: Line__c, lookup: Invoice__c, function: min, field: Day__c}}
      Gross__c: {type: currency, scale: 2, formula: Net__c * (1 + $CustomMetadata.Rate__mdt.Full.Vat__c)}
      Label__c: {type: text, formula: "Name & ' for ' & Account__r.Name"}
      Late__c: {type: checkbox, formula: Due__c < TODAY()}
    validationRules:
      Too_Much: {formula: Net__c > $Setup.Limits__c.Most__c, message: Ask your manager, field: Net__c}
      Keep_Due: {formula: ISCHANGED(Due__c) && Due__c < PRIORVALUE(Due__c) && $Profile.Name = 'System Administrator'}
      Off: {formula: "TRUE", active: false}
  Line__c:
    fields:
      Invoice__c: {type: lookup, referenceTo: Invoice__c, onDelete: cascade}
      Price__c: {type: currency, scale: 2}
      Count__c: {type: number, default: 1}
      Total__c: {type: currency, scale: 2, formula: Price__c * Count__c}
      Day__c: date
      Free__c: checkbox
records:
  Rate__mdt: [{DeveloperName: Full, Vat__c: 19}]
  Limits__c: [{Most__c: 1000}]
`;

async function invoice(t, args) {
  const org = await open(t, { 'org.yaml': ORG }, args);
  const account = await org.create('Account', { Name: 'Elbtal' });
  const id = await org.create('Invoice__c', { Name: 'R1', Account__c: account });
  const line = (fields) => org.create('Line__c', { Invoice__c: id, ...fields });
  const totals = async () => (await org.rows(`SELECT Lines__c, Net__c, First__c, Account__r.Billed__c FROM Invoice__c WHERE Id = '${id}'`))[0];
  return { org, account, id, line, totals };
}

test('a formula is computed when it is read, so it follows its parents and the calendar', async (t) => {
  const { org, account, id, line } = await invoice(t);
  await line({ Price__c: 9.99 });
  assert.deepEqual(await org.rows('SELECT Gross__c, Label__c, Late__c FROM Invoice__c'), [[11.89, 'R1 for Elbtal', false]]);
  await org.steps({ update: { record: account, fields: { Name: 'Berg' } } }, { advance: '15d' });
  const { body } = await org.rest('GET', `/sobjects/Invoice__c/${id}`);
  assert.deepEqual([body.Label__c, body.Late__c], ['R1 for Berg', true]);
  assert.deepEqual(await org.rows("SELECT Invoice__r.Label__c FROM Line__c WHERE Invoice__r.Label__c = 'r1 FOR berg' AND Invoice__r.Late__c = true"), [['R1 for Berg']]);
  assert.equal((await org.refusal('PATCH', `Invoice__c/${id}`, { Gross__c: 1 })).errorCode, 'INVALID_FIELD_FOR_INSERT_UPDATE');

  const events = await org.journal('published');
  assert.match(JSON.stringify(events.filter((event) => event.type === 'push-topic')), /R1 for Elbtal/);
  const changes = JSON.stringify(events.filter((event) => event.type === 'change-data-capture'));
  assert.match(changes, /Net__c/);
  assert.doesNotMatch(changes, /Gross__c|Label__c|Total__c/);
  const described = (await org.rest('GET', '/sobjects/Invoice__c/describe')).body.fields.find((field) => field.name === 'Late__c');
  assert.deepEqual([described.calculated, described.calculatedFormula, described.createable], [true, 'Due__c < TODAY()', false]);
});

test('a query sorts, filters and sums by a formula over many records', async (t) => {
  const org = await open(t, { 'org.yaml': ORG });
  await org.steps(
    { create: { object: 'Account', count: 50, fields: { Name: 'A${n}' } } },
    { create: { object: 'Invoice__c', count: 50, fields: { Name: 'R', Account__r: { Name: 'A${n}' } } } },
    { create: { object: 'Line__c', count: 50, fields: { Price__c: '${n}', Count__c: 2 } } },
  );
  assert.deepEqual(await org.rows('SELECT Label__c FROM Invoice__c ORDER BY Label__c DESC LIMIT 2'), [['R for A9'], ['R for A8']]);
  assert.deepEqual(await org.rows('SELECT SUM(Total__c) FROM Line__c WHERE Total__c > 96'), [[198]]);
});

test('a formula can be the first to read the User and Organization records, even in a write that is rolled back', async (t) => {
  const org = await open(t, {
    'org.yaml': `objects:
  Account:
    fields: {By__c: {type: text, formula: Owner.LastName}}
    validationRules: {Edition: {formula: "$Organization.OrganizationType = Site"}}
records: {Account: [{Name: A}, {Name: B}]}`,
  });
  assert.equal((await org.refusal('POST', 'Account', { Name: 'C', Site: 'Developer Edition' })).message, 'Edition');
  assert.deepEqual(await org.rows('SELECT By__c FROM Account'), [['integration'], ['integration']]);
  assert.deepEqual(await org.rows('SELECT COUNT(Id) FROM Organization'), [[1]]);
});

test('a roll-up follows every write of a child, up through two levels', async (t) => {
  const { org, account, id, line, totals } = await invoice(t);
  assert.deepEqual(await totals(), [0, 0, null, 0]);
  const first = await line({ Price__c: 0.1, Day__c: '2026-01-01' });
  const second = await line({ Price__c: 0.1, Count__c: 2, Day__c: '2026-02-01' });
  await line({ Price__c: 50, Free__c: true });
  assert.deepEqual(await totals(), [3, 0.3, '2026-01-01', 0.3]);
  await org.steps({ delete: { record: first } });
  assert.deepEqual(await totals(), [2, 0.2, '2026-02-01', 0.2]);
  await org.steps({ undelete: { record: first } }, { update: { record: second, fields: { Invoice__c: await org.create('Invoice__c', {}) } } });
  assert.deepEqual(await totals(), [2, 0.1, '2026-01-01', 0.1]);
  await org.steps({ delete: { record: id } });
  assert.deepEqual(await org.rows('SELECT Billed__c FROM Account'), [[0]]);
  await org.steps({ undelete: { record: id } }, { delete: { record: account } }, { undelete: { record: account } });
  assert.deepEqual(await totals(), [2, 0.1, '2026-01-01', 0.1]);

  await org.steps({ transaction: { commitAfter: '1m', steps: [{ create: { object: 'Line__c', fields: { Invoice__c: id, Price__c: 1 } } }, { delete: { record: first } }] } }, { advance: '2m' });
  assert.deepEqual(await totals(), [2, 1, null, 1]);
  await org.steps({ define: { objects: { Invoice__c: { fields: { Net__c: { rollUp: { where: null } } } } } } });
  assert.deepEqual(await totals(), [2, 51, null, 51]);
});

test("a validation rule refuses a write, and through a roll-up a child's too", async (t) => {
  const { org, id, line, totals } = await invoice(t);
  await line({ Price__c: 600 });
  const published = (await org.journal('published')).length;
  assert.deepEqual(await org.refusal('POST', 'Line__c', { Invoice__c: id, Price__c: 600 }), {
    message: 'Ask your manager',
    errorCode: 'FIELD_CUSTOM_VALIDATION_EXCEPTION',
    fields: ['Net__c'],
  });
  assert.deepEqual(await totals(), [1, 600, null, 600]);
  assert.equal((await org.journal('published')).length, published);

  const [[user]] = await org.rows('SELECT Id FROM User');
  await org.create('Limits__c', { SetupOwnerId: user, Most__c: 2000 });
  await line({ Price__c: 600 });
  assert.equal((await org.refusal('PATCH', `Invoice__c/${id}`, { Due__c: '2020-01-01' })).message, 'Keep_Due');
  assert.equal(await org.refusal('PATCH', `Invoice__c/${id}`, { Due__c: '2099-01-01' }), undefined);
});

test('what cannot be computed is refused, or named if Salesforce would take it', async (t) => {
  const fields = (text) => ({ 'org.yaml': `objects: {Account: {fields: {${text}}}}` });
  const mistakes = [
    ['A__c: {type: text, formula: Nme}', /org\.yaml:1:58: Account\.A__c: Account has no field Nme/],
    ['A__c: {type: text, formula: B__c}, B__c: {type: text, formula: A__c}', /depends on itself/],
    ['A__c: {rollUp: {object: Contact, lookup: Email}}', /Contact\.Email is not a lookup to Account/],
    ['A__c: {rollUp: {object: Contact, lookup: AccountId, where: Birthdate < TODAY()}}', /no clock/],
    ['A__c: {rollUp: {object: Contact, lookup: AccountId, function: max}}', /the other functions need one/],
    ['Phone: {formula: Fax}', /only an object's own custom field/],
  ];
  for (const [text, message] of mistakes) assert.match(await refusal(t, fields(text)), message);

  const org = await open(t, {
    'org.yaml': `${fields('A__c: {type: text, formula: GETSESSIONID()}, B__c: {type: text, formula: Gone__c, optional: true}')['org.yaml']}\nrecords: {Account: [{Name: A, A__c: kept}]}\nevents: {E__e: {fields: {At__c: {type: date, defaultFormula: TODAY()}}}}`,
  });
  assert.match(await org.warnings(), /A__c is not computed: the function GETSESSIONID is not simulated\n.*B__c is not computed.*\n.*At__c has no default/);
  assert.deepEqual(await org.rows('SELECT A__c FROM Account'), [['kept']]);
});

test('$User, $Profile and $Setup in a formula field are those of whoever reads it', async (t) => {
  const org = await open(t, {
    'org.yaml': `
extends: default
users: {bo: {username: bo@orgsim.example, password: secret}}
objects:
  Limits__c: {customSetting: hierarchy, fields: {Most__c: number}}
  Account:
    fields:
      Mine__c: {type: checkbox, formula: OwnerId = $User.Id}
      Who__c: {type: text, formula: "$User.Username & ', ' & $Profile.Name & ', ' & TEXT($Setup.Limits__c.Most__c)"}
records: {Limits__c: [{Most__c: 1}]}
`,
  });
  const id = await org.create('Account', { Name: 'Elbtal' });
  await org.create('Limits__c', { Most__c: 2, SetupOwnerId: (await org.rows("SELECT Id FROM User WHERE Username = 'bo@orgsim.example'"))[0][0] });
  const login = new URLSearchParams({ grant_type: 'password', client_id: org.clientId, client_secret: org.clientSecret, username: 'bo@orgsim.example', password: 'secret' });
  const { access_token } = await (await fetch(`${org.loginUrl}/services/oauth2/token`, { method: 'POST', body: login })).json();
  const asBo = async (url) => (await fetch(`${org.loginUrl}/services/data/v62.0${url}`, { headers: { Authorization: `Bearer ${access_token}` } })).json();

  const soql = 'SELECT Who__c FROM Account WHERE Mine__c = true';
  assert.deepEqual(await org.rows(soql), [[`${org.username}, System Administrator, 1`]]);
  assert.equal((await asBo(`/query?q=${soql}`)).totalSize, 0);
  const seen = [(await asBo('/query?q=SELECT Who__c FROM Account')).records[0], await asBo(`/sobjects/Account/${id}`), (await asBo(`/composite/sobjects/Account?ids=${id}&fields=Who__c`))[0]];
  assert.deepEqual(seen.map((record) => record.Who__c), Array(3).fill('bo@orgsim.example, System Administrator, 2'));
});
