// A `define` changes all or nothing, and is judged against the org as it is.
import assert from 'node:assert/strict';
import test from 'node:test';

import { orgsim, scratch, serve } from './support.js';

const rows = async (org, soql) => (await org.rest('GET', `/query?q=${encodeURIComponent(soql)}`)).body.records.map((row) => Object.values(row).slice(1));
const create = (object, fields) => ({ create: { object, fields } });

// Each is refused by another part of the org, and only on account of the records that it holds.
const refusals = {
  'a field that cannot become unique': [{ objects: { Contact: { fields: { Email: { unique: true } } } } }, /cannot become unique/],
  "a user with another's username": [{ users: { bo: { username: 'taken@example.com' } } }, /duplicate value/],
  'a record with a missing parent': [{ records: { Contact: [{ LastName: 'L', Account: { Name: 'Nobody' } }] } }, /not found for field Name/],
};

for (const [name, [bad, complaint]] of Object.entries(refusals)) {
  for (const kept of [false, true]) {
    test(`a define with ${name} changes nothing${kept ? ', in a data folder' : ''}`, async (t) => {
      const args = kept ? ['--data', scratch(t)] : [];
      let org = await serve(t, args);
      await org.steps(
        { define: { users: { bo: {} }, objects: { Account: { fields: { Grade__c: 'text', Note__c: 'text' } }, Trip__c: { label: 'Trip' } } } },
        create('Account', { Name: 'Elbtal', Grade__c: 'gold', Note__c: 'kept' }),
        create('Trip__c', { Name: 'Kiel' }),
        { create: { object: 'Contact', count: 40, fields: { LastName: 'Twin', Email: 'twin@example.com' } } },
      );
      const [[ProfileId]] = await rows(org, 'SELECT ProfileId FROM User LIMIT 1');
      const locale = { TimeZoneSidKey: 'GMT', LocaleSidKey: 'en_US', EmailEncodingKey: 'UTF-8', LanguageLocaleKey: 'en_US' };
      await org.steps(create('User', { Username: 'taken@example.com', LastName: 'T', Email: 't@example.com', Alias: 't', ProfileId, ...locale }));
      const token = await org.token();
      const published = (await org.journal('published')).length;

      const harmful = {
        ...bad,
        objects: { Account: { fields: { Grade__c: 'number', Note__c: null } }, Trip__c: null, Boat__c: { keyPrefix: 'a77' }, ...bad.objects },
        users: { cy: {}, integration: { password: 'changed' }, ...bad.users },
        apps: { orgsim: { clientSecret: 'changed' } },
        pushTopics: { Account: null },
        limits: { dailyApiRequests: 0 },
      };
      await assert.rejects(org.steps({ define: harmful }), complaint);

      assert.equal((await org.journal('published')).length, published);
      assert.deepEqual((await org.journal('log')).filter((entry) => /lost/.test(entry.text)), []);
      const reply = await fetch(`${org.loginUrl}/services/data/v62.0/limits`, { headers: { Authorization: `Bearer ${token}` } });
      assert.equal(reply.status, 200);
      await org.steps(create('Trip__c', { Name: 'Ulm' }), { define: { objects: { Ship__c: { keyPrefix: 'a77' } } } });
      if (kept) {
        org.child.kill('SIGKILL');
        await org.child.done;
        org = await serve(t, args);
      }
      assert.deepEqual(await rows(org, 'SELECT Grade__c, Note__c FROM Account'), [['gold', 'kept']]);
      assert.deepEqual(await rows(org, 'SELECT Name FROM Trip__c'), [['Kiel'], ['Ulm']]);
      assert.deepEqual(await rows(org, 'SELECT Name FROM PushTopic'), [['Account']]);
      assert.deepEqual(await rows(org, 'SELECT LastName FROM User ORDER BY Id'), [['integration'], ['bo'], ['T']]);
      assert.equal((await org.rest('GET', '/sobjects/Boat__c/describe')).status, 404);
    });
  }
}

test("a define cannot remove a field that one of the org file's PushTopics selects", async (t) => {
  const org = await serve(t);
  await org.steps({ define: { objects: { Lead: { fields: { Tier__c: 'text' } } }, pushTopics: { Leads: 'SELECT Id, Tier__c FROM Lead' } } });
  await assert.rejects(org.steps({ define: { objects: { Lead: null } } }), /unknown Lead field "Tier__c"/);
});

test("a define's records may name a parent that a step created, but a slip in them is found before any step runs", async (t) => {
  const scenario = (field) => `
steps:
  - create: {object: Account, fields: {Name: Elbtal}}
  - define: {records: {Contact: [{${field}: Listed, Account: {Name: Elbtal}}]}, recordFiles: [Contact.csv]}
  - define: {objects: {Account: {fields: {Vip__c: checkbox}}}}
  - expect: {rows: {"SELECT Id FROM Contact WHERE Account.Name = 'Elbtal'": 2}}
`;
  const cwd = scratch(t, { 'good.yaml': scenario('LastName'), 'bad.yaml': scenario('LastNam'), 'Contact.csv': 'LastName,Account.Name\nFiled,Elbtal\n' });
  assert.equal((await orgsim(['run', 'good.yaml'], { cwd })).status, 0);
  const bad = await orgsim(['run', 'bad.yaml'], { cwd });
  assert.match(bad.stderr, /bad\.yaml:4:\d+: unknown Contact field "LastNam"/);
  assert.equal(bad.status, 2);

  const org = await serve(t);
  await org.steps(create('Account', { Name: 'Elbtal' }));
  await org.steps({ define: { records: { Contact: [{ LastName: 'Listed', Account: { Name: 'Elbtal' } }] } } });
  await org.steps({ define: { queryPageSize: 300 } });
  assert.deepEqual(await rows(org, 'SELECT LastName FROM Contact'), [['Listed']]);
});
