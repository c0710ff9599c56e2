// Input past a limit is refused promptly and within a cap on memory and CPU time, and a served org carries on.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http2 from 'node:http2';
import net from 'node:net';
import path from 'node:path';
import test from 'node:test';

import { connected, endpointOf } from './flow-support.js';
import { launch, program, scratch, serve } from './support.js';

// AddressSanitizer reserves terabytes of address space, so it has a cap of its own.
const sanitized = fs.readFileSync(program).includes('__asan_init');
const capped = (args, cwd) =>
  launch('bash', ['-c', `ulimit -t 20 ${sanitized ? '' : '-d 300000'}; exec "$@"`, 'bash', program, ...args], {
    cwd,
    env: { ASAN_OPTIONS: 'hard_rss_limit_mb=1500' },
  }).done;

const steps = (...lines) => `steps:\n${lines.map((line) => `  - ${line}\n`).join('')}  - expect: {target: 0}\n`;
const aliases = Array.from({ length: 60 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]\n`).join('');
const objects = (count) => `[${'{},'.repeat(count - 1)}{}]`;
const uses = (use) => `[${`${use},`.repeat(100_000)}x]`;
const long = 'x'.repeat(100_000);

for (const [name, text, refusal] of [
  ['aliases', `a0: &a0 [x]\n${aliases}`, /f\.yaml:\d+:\d+: aliases stand for more than/],
  ['a long text under many aliases', `a: &a ${long}\nb: ${uses('*a')}\n`, /f\.yaml:2:\d+: aliases stand for more than .* 64 MiB/],
  ['a long variable in one text', `vars: {v: ${long}}\n${steps(`query: {soql: "${'${v}'.repeat(100_000)}"}`)}`, /f\.yaml:3:\d+: variables stand for/],
  ['a long variable in many texts', `vars: {v: ${long}}\ntags: ${uses('"-${v}"')}\n${steps()}`, /f\.yaml:2:\d+: variables stand for/],
  ['cases', `cases:\n${Array.from({ length: 10_001 }, (_, i) => `  c${i}: {}\n`).join('')}${steps()}`, /at most 10000 cases/],
  ['values in JSON', objects(2_000_001), /f\.yaml:1:1: more than the limit of 2000000 values/],
  ['values in YAML brackets', `# not JSON\n${objects(2_000_000)}`, /f\.yaml:\d:\d+: a YAML value near here has more than the limit/],
  ['a wait', steps('wait: 36500d'), /f\.yaml:2:\d+: .*at most 400d/],
  ['an until', steps('until: {subscribed: /event/A__e, within: 36500d}'), /f\.yaml:2:\d+: .*at most 400d/],
  ['flow nesting', '['.repeat(5_000_000), /f\.yaml:1:65: nested more than 64/],
  ['block nesting', `${'- '.repeat(100_000)}x`, /nested more than 64/],
  ['count', steps('create: {object: Account, count: 99999999999, fields: {Name: A}}'), /f\.yaml:2:\d+: count must be/],
  ['an org that extends itself', 'extends: f.yaml\n', /in a circle/],
  ['SOQL nesting', steps(`query: {soql: "SELECT Id FROM Account WHERE ${'('.repeat(40_000)}Name = 'a'${')'.repeat(40_000)}"}`), /compl/i],
]) {
  test(`past the limit: ${name}`, async (t) => {
    const { status, stdout, stderr } = await capped([name.includes('org') ? 'check' : 'run', 'f.yaml'], scratch(t, { 'f.yaml': text }));
    assert.match(stdout + stderr, refusal);
    assert.ok(status === 1 || status === 2);
  });
}

test('a file without end is refused', async (t) => {
  const folder = scratch(t);
  fs.symlinkSync('/dev/zero', path.join(folder, 'f.yaml'));
  const { status, stderr } = await capped(['run', 'f.yaml'], folder);
  assert.equal(status, 2);
  assert.match(stderr, /larger than the limit of 64 MiB/);
});

for (const [name, args, files] of [
  ['a CSV file', ['check', 'org.yaml'], { 'org.yaml': 'recordFiles: [{file: big.csv, object: Account}]\n' }],
  ['a capture', ['import', 'big.csv'], {}],
  ['a file to post', ['run', 's.yaml'], { 's.yaml': `sender: {https: /a}\n${steps('start: {}', 'post: {path: /a, file: big.csv}')}` }],
]) {
  test(`${name} of 1.1 GB is refused unread`, async (t) => {
    const folder = scratch(t, { ...files, 'big.csv': '' });
    fs.truncateSync(path.join(folder, 'big.csv'), 1_100_000_000);
    const { status, stderr } = await capped(args, folder);
    assert.match(stderr, /larger than the (limit of )?\d+ MiB/);
    assert.equal(status, 2);
  });
}

/** Caps a running program at 150 MB more than it has. */
async function cap({ pid }) {
  const used = 1024 * fs.readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmData:\s*(\d+)/)[1];
  if (!sanitized) assert.equal((await launch('prlimit', [`--pid=${pid}`, `--data=${used + 150e6}`]).done).status, 0);
}

test('a served org counts values before it builds them', async (t) => {
  const org = await serve(t);
  await cap(org.child);
  const body = objects(2_000_000);
  for (const text of [body, `steps: ${body}`]) {
    const reply = await fetch(`${org.controlUrl}/steps`, { method: 'POST', body: text });
    assert.equal(reply.status, 400);
    assert.match((await reply.json()).error, /more than the limit of/);
  }
  await org.steps({ fault: { at: 'rest.write', when: { Name: 'Other' }, error: 'SERVER_UNAVAILABLE' } });
  for (const url of ['/sobjects/Account', '/composite', '/composite/sobjects']) {
    const reply = await org.rest('POST', url, body);
    assert.equal(reply.status, 413);
    assert.match(reply.body[0].message, /more than the limit of 1000000 values/);
  }
  assert.equal((await org.rest('POST', '/sobjects/Account', { Name: 'Still here' })).status, 201);
});

test('an upload with too many records or names is refused before anything is written', async (t) => {
  const org = await serve(t);
  await cap(org.child);
  const url = '/services/apexrest/skyvvasolutions/V4/integrate?integration=SAP&interface=AccountContactAutoSwitch_IN';
  const names = Array.from({ length: 200_000 }, (_, i) => `<a${i}/>`).join('');
  for (const [mode, format, body, refusal] of [
    ['Asynchronous', 'XML', `<a><Account>${'<Contact/>'.repeat(100_000)}</Account><Account/></a>`, /One root .* limit of 100000 records/],
    ['Batch', 'JSON', `[{"Contact": ${objects(100_000)}}]`, /One root .* limit of 100000 records/],
    ['Synchronous', 'JSON', objects(100_001), /synchronous request .* limit of 100000 records/],
    ['Bulk', 'XML', `<a>${'<Account/>'.repeat(1_000_001)}</a>`, /limit of 1000000 records/],
    ['Batch', 'XML', `<Account>${names}</Account>`, /limit of 100000 different names/],
  ]) {
    const reply = await org.rest('POST', `${url}&mode=${mode}&request-format=${format}`, body);
    assert.equal(reply.status, 400);
    assert.match(reply.body[0].message, refusal);
  }
  assert.equal((await org.rest('GET', '/query?q=SELECT+COUNT()+FROM+skyvvasolutions__IMessage__c')).body.totalSize, 0);
  assert.equal((await org.rest('POST', `${url}&mode=Batch`, `[{"Contact": ${objects(99_999)}}, {}]`)).status, 200);
});

test('the texts of an XML document do not count as its names', async (t) => {
  const letters = [...'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'];
  const texts = letters.flatMap((a) => letters.flatMap((b) => letters.map((c) => `<b>${a}${b}${c}</b>`)));
  const flow = { steps: [{ set: { body: { $xpath: 'count(/a/b)' } } }] };
  const url = await endpointOf((await connected(t, { sender: { https: '/a' }, flow })).send());
  assert.equal(await (await fetch(url, { method: 'POST', body: `<a>${texts.join('')}</a>` })).text(), String(texts.length));
});

const upload = 'auto-switch';
for (const [name, step, body, refusal] of [
  ['one root of an upload', upload, `{"Account": [{"Contact": ${objects(2_000_000)}}]}`, /INVALID_UPLOAD.*limit of 1000000 values/],
  ['JSON under $not', { check: { body: { $not: { a: 1 } } } }, objects(2_000_000), /TOO_LARGE/],
  ['XML under $not', { check: { body: { $not: { $xpath: '/a' } } } }, '<a>'.repeat(65) + '</a>'.repeat(65), /TOO_LARGE/],
  ['placeholders', { set: { body: '${body}'.repeat(100_000) } }, long, /TOO_LARGE/],
]) {
  test(`a flow refuses ${name} past the limit`, async (t) => {
    const sender = (await connected(t, { sender: { https: '/a' }, flow: step === upload ? step : { steps: [step] } })).send();
    const url = await endpointOf(sender);
    if (name !== 'placeholders') await cap(sender);
    assert.match(await (await fetch(url, { method: 'POST', body })).text(), refusal);
  });
}

async function statusLine(url, request) {
  const socket = net.connect(new URL(url).port, '127.0.0.1').on('error', () => {});
  socket.write(request);
  const [reply] = await once(socket, 'data');
  socket.destroy();
  return reply.toString().split('\r\n')[0];
}

test('a served org refuses what is too large, and clients that stall hold up nobody', async (t) => {
  const org = await serve(t);
  const ports = [org.loginUrl, org.tlsLoginUrl, `http://${org.pubsubEndpoint}`, `http://${org.pubsubTlsEndpoint}`];
  for (let i = 0; i < 400; i++) {
    const socket = net.connect(new URL(ports[i % 4]).port, '127.0.0.1').on('error', () => {});
    socket.write(['POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\n1', '\x16\x03', 'PRI * HTTP/2', '\x16\x03'][i % 4]);
    t.after(() => socket.destroy());
  }

  const post = 'POST /services/oauth2/token HTTP/1.1\r\nHost: localhost\r\n';
  assert.match(await statusLine(org.loginUrl, `${post}Content-Length: 99999999999\r\n\r\n`), / 413 /);
  assert.match(await statusLine(org.loginUrl, `${post}X: ${'x'.repeat(33_000)}\r\n\r\n`), / 431 /);
  assert.equal((await org.rest('POST', '/sobjects/Account', '['.repeat(1_000_000))).body[0].errorCode, 'JSON_PARSER_ERROR');

  const session = http2.connect(`http://${org.pubsubEndpoint}`).on('error', () => {});
  t.after(() => session.destroy());
  const metadata = { accesstoken: await org.token(), tenantid: org.orgId, instanceurl: org.loginUrl };
  const call = session.request({ ':method': 'POST', ':path': '/eventbus.v1.PubSub/Publish', ...metadata });
  call.on('error', () => {}).write(Buffer.from([0, 0xff, 0xff, 0xff, 0xff]));
  assert.equal((await once(call, 'response'))[0]['grpc-status'], '14');

  assert.equal((await org.rest('POST', '/sobjects/Account', { Name: 'Still here' })).status, 201);
});
