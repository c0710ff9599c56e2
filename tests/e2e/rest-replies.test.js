// Replies at the edges of the REST API, and what becomes of requests for things that are not simulated.
import assert from 'node:assert/strict';
import test from 'node:test';

import { scratch, serve } from './support.js';

const V = '/services/data/v62.0';
const ORG = `
extends: default
objects: {Account: {fields: {Ext__c: {type: text, externalId: true}, Seen__c: dateTime}}}
stubs:
  price:
    when: {method: POST, path: /services/apexrest/price}
    status: 201
    headers: {X-Item: "\${body.item}"}
    body: {item: "\${body.item}", count: "\${body.count}", text: "for \${body.item}"}
  deploy:
    when: {path: {$contains: /services/Soap/m/}}
    contentType: text/xml
    body: <done>\${headers.soapaction}</done>
`;

async function rig(t) {
  const org = await serve(t, ['--org', 'org.yaml'], { cwd: scratch(t, { 'org.yaml': ORG }) });
  const Authorization = `Bearer ${await org.token()}`;
  const call = (method, url, headers, body) => fetch(org.loginUrl + url, { method, body, headers: { Authorization, ...headers } });
  const refusal = async (...request) => {
    const { status, body } = await org.rest(...request);
    return `${status} ${body?.[0]?.errorCode}`;
  };
  const { id } = (await org.rest('POST', '/sobjects/Account', { Name: 'Elbtal' })).body;
  return { org, call, refusal, id };
}

const account = (fields) => ({ attributes: { type: 'Account' }, Name: 'A', ...fields });
const codes = (results) => results.map((result) => result.errors[0]?.statusCode);

test('conditional requests', async (t) => {
  const { org, call, id } = await rig(t);
  const record = `${V}/sobjects/Account/${id}`;
  const since = async (url) => (await call('GET', url)).headers.get('Last-Modified');
  const read = await since(record);
  assert.equal((await call('GET', record, { 'If-Modified-Since': read })).status, 304);
  await org.steps({ advance: '1m' });
  const patch = async () => (await call('PATCH', record, { 'If-Unmodified-Since': read }, '{"Phone": "1"}')).status;
  assert.deepEqual([await patch(), await patch()], [204, 412]);
  assert.equal((await call('DELETE', record, { 'If-Unmodified-Since': read })).status, 412);
  for (const header of [{ 'If-Match': '"stale"' }, { Accept: 'application/xml' }, { 'Content-Type': 'text/xml' }])
    assert.equal((await call('PATCH', record, header, '{"Phone": "2"}')).status, 501);
  assert.equal((await call('GET', record, { Accept: 'text/html,application/xml,*/*' })).status, 200);
  for (const url of [`${V}/sobjects`, `${V}/sobjects/Account/describe`]) {
    const headers = { 'If-Modified-Since': await since(url) };
    assert.equal((await call('GET', url, headers)).status, 304);
    await org.steps({ define: { objects: { Account: { fields: { New__c: 'text' } } } } });
    assert.equal((await call('GET', url, headers)).status, 200);
  }
});

test('IDs, keys, tokens and values that are slightly wrong', async (t) => {
  const { org, call, refusal, id } = await rig(t);
  for (const suffix of ['AAA', '999']) {
    const wrong = id.slice(0, 15) + suffix;
    assert.equal(await refusal('GET', `/sobjects/Account/${wrong}`), '400 MALFORMED_ID');
    assert.equal((await org.rest('GET', `/query?q=SELECT+Id+FROM+Account+WHERE+Id='${wrong}'`)).body.totalSize, 0);
  }
  assert.equal((await org.rest('GET', `/sobjects/Account/${id.toLowerCase()}`)).status, 200);
  assert.equal(await refusal('PATCH', '/sobjects/Account/001000000000099AAA', {}), '404 INVALID_CROSS_REFERENCE_KEY');
  assert.equal(await refusal('DELETE', '/sobjects/Account/001000000000099AAA'), '404 INVALID_CROSS_REFERENCE_KEY');
  assert.equal(await refusal('PATCH', '/sobjects/Account/Ext__c/a.json', { Name: 'A' }), '404 NOT_FOUND');
  assert.equal(await refusal('PATCH', '/sobjects/Account/Ext__c/K', { Name: 'A', Ext__c: 'K' }), '400 INVALID_FIELD');
  assert.equal(await refusal('PATCH', '/sobjects/Account/Ext__c/', { Name: 'A' }), '405 METHOD_NOT_ALLOWED');
  assert.equal(await refusal('POST', '/sobjects/Account', { Name: 'A', Seen__c: '2026-02-03 08:30:00' }), '400 JSON_PARSER_ERROR');
  assert.equal((await (await call('GET', `${V}/limits`, { Authorization: 'Bearer ' })).json())[0].errorCode, 'INVALID_AUTH_HEADER');
  const contact = (await org.rest('POST', '/sobjects/Contact', { LastName: 'W', Email: 'Ada@Example.COM' })).body;
  assert.equal((await org.rest('GET', `/sobjects/Contact/${contact.id}`)).body.Email, 'ada@example.com');
});

test('collections and composites answer record by record', async (t) => {
  const { org, id } = await rig(t);
  const upsert = async (allOrNone, ...records) => (await org.rest('PATCH', '/composite/sobjects/Account/Ext__c', { allOrNone, records: records.map(account) })).body;
  assert.deepEqual(codes(await upsert(false, { Ext__c: 'K' }, { Ext__c: 'L' }, { Ext__c: 'k' })), ['DUPLICATE_VALUE', undefined, 'DUPLICATE_VALUE']);
  const rolledBack = await upsert(true, { Ext__c: 'M' }, { Ext__c: 'N', Phoen: '1' });
  assert.deepEqual(codes(rolledBack), ['ALL_OR_NONE_OPERATION_ROLLED_BACK', 'INVALID_FIELD']);
  assert.deepEqual(rolledBack.map((result) => result.created), [true, true]);
  assert.deepEqual((await org.rest('DELETE', `/composite/sobjects?ids=${id},001000000000099AAA`)).body.map((result) => result.id), [id, undefined]);

  await org.steps({ fault: { at: 'rest.write', error: 'DUPLICATES_DETECTED' } });
  assert.deepEqual(codes(await upsert(false, { Ext__c: 'P' }, { Ext__c: 'Q' })), ['DUPLICATES_DETECTED', 'DUPLICATES_DETECTED']);

  const compositeRequest = [...'abcdef'].map((referenceId) => ({ method: 'GET', url: `${V}/query?q=SELECT+Id+FROM+Account`, referenceId }));
  const { compositeResponse } = (await org.rest('POST', '/composite', { compositeRequest })).body;
  assert.deepEqual(compositeResponse.map((part) => part.body.totalSize ?? part.body[0].errorCode), [1, 1, 1, 1, 1, 'PROCESSING_HALTED']);
});

test('what is not simulated says so, in the reply and in the journal', async (t) => {
  const { org, call, refusal } = await rig(t);
  const account = (await org.rest('POST', '/sobjects/Account', { Name: 'A' })).body.id;
  const { childRelationships } = (await org.rest('GET', '/sobjects/Account/describe')).body;
  assert.equal(childRelationships.find((child) => child.relationshipName === 'ActivityHistories').childSObject, 'ActivityHistory');
  for (const [url, what] of [
    ['/analytics/reports/00O1', 'reports'], ['/chatter/users/me', 'Chatter'], ['/services/apexrest/other', 'Apex'],
    ['/sobjects/Account/describe/layouts', 'layouts'], ['/sobjects/FeedItem', 'Chatter'], ['/query?q=SELECT+Id+FROM+Report', 'reports'],
    ['/query?q=SELECT+(SELECT+Id+FROM+ActivityHistories)+FROM+Account', 'the combined lists'], ['/query?q=SELECT+Id+FROM+Trip__History', 'field history'],
    [`/sobjects/Account/${account}/Shares`, 'record sharing'], ['/search/suggestions?q=ab', 'search suggestions'],
    ['/tooling/sobjects/ApexClass/describe', 'a Tooling API type named ApexClass'],
  ]) {
    assert.equal(await refusal('GET', url), '501 NOT_SIMULATED');
    assert.match((await org.journal('refused')).at(-1).text, new RegExp(`^orgsim does not simulate ${what}`));
  }
  assert.match(await (await call('POST', '/services/Soap/s/62.0', {}, '<a/>')).text(), /<faultstring>NOT_SIMULATED: orgsim does not simulate Apex/);
  assert.equal(await refusal('GET', '/nothing'), '404 NOT_FOUND');
});

test('a stub answers with values from the request, which stay text', async (t) => {
  const { org, call, refusal } = await rig(t);
  const reply = await org.rest('POST', '/services/apexrest/price', { item: '007', count: 2 });
  assert.deepEqual([reply.status, reply.headers.get('X-Item'), reply.body], [201, '007', { item: '007', count: 2, text: 'for 007' }]);
  assert.match((await org.rest('POST', '/services/apexrest/price', {})).body[0].message, /cannot fill in the stub "price".*nothing at \$\{body.item\}/);
  assert.equal(await refusal('GET', '/services/apexrest/price'), '501 NOT_SIMULATED');
  assert.equal((await call('POST', '/services/apexrest/price', { Authorization: 'Bearer old' }, '{}')).status, 401);
  assert.equal(await (await call('POST', '/services/Soap/m/62.0', { SOAPAction: '<a>' })).text(), '<done>&lt;a&gt;</done>');
  await org.steps({ define: { stubs: { price: null } } });
  assert.equal(await refusal('POST', '/services/apexrest/price', { item: 'a', count: 1 }), '501 NOT_SIMULATED');
});

test("a mistyped key in a stub's `when` is refused, but a key of the body is not", async (t) => {
  const { org, call } = await rig(t);
  const define = (when) => fetch(`${org.controlUrl}/steps`, { method: 'POST', body: JSON.stringify([{ define: { stubs: { mine: { when, body: 'yes' } } } }]) });
  for (const [when, meant] of [[{ mehtod: 'GET' }, 'method'], [{ Path: '/a' }, 'path'], [{ $not: { header: { A: 'b' } } }, 'headers']]) {
    assert.match((await (await define(when)).json()).error, new RegExp(`did you mean "${meant}"`));
  }
  assert.equal((await define({ item: 'a', body: { paths: 1 } })).status, 200);
  assert.equal(await (await call('POST', '/services/apexrest/mine', {}, '{"item": "a", "paths": 1}')).text(), 'yes');
});
