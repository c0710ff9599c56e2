// The steps `groovy` and `xslt`. One run takes all the scenarios that need a JVM, since each start costs seconds.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { orgsim, scratch } from './support.js';

const IMPORTS = `import com.sap.gateway.ip.core.customdev.util.Message
import com.sap.it.api.ITApiFactory
import com.sap.it.api.mapping.ValueMappingApi
import com.sap.it.api.securestore.SecureStoreService
`;
const files = {
  'My script-1.groovy': `\uFEFF${IMPORTS}
class Counter { static int count }
Message processData(Message message) {
  def order = new groovy.json.JsonSlurper().parse(message.getBody(java.io.Reader))
  message.setProperty('lines', order.lines)
  message.setHeader('X-Count', order.lines.size())
  def country = ITApiFactory.getService(ValueMappingApi.class, null).getMappedValue('SF', 'Country', order.country, 'ERP', 'Land')
  def credential = ITApiFactory.getApi(SecureStoreService.class, null).getUserCredential('ERP_User')
  messageLogFactory.getMessageLog(message).addAttachmentAsString('Order', "$country $credential.password", 'text/plain')
  println 'printed'
  message.setBody("<order><user>$credential.username</user><land>$country</land></order>")
  return message
}
def second(message) {
  def order = new XmlSlurper().parseText(message.getBody(String))
  message.body = groovy.json.JsonOutput.toJson(user: order.user.text(), last: message.properties.lines[-1].name, count: message.headers.'x-count')
  message
}
def leave(message) {
  message.body = [++Counter.count, System.getProperty('left'), ''.respondsTo('shout').size()].join(' ')
  System.setProperty('left', 'over')
  String.metaClass.shout = { -> delegate.toUpperCase() }
  message
}
def fail(message) {
  if (message.getBody(String) == 'b')
    throw new IllegalStateException('no b')
  message
}
def handle(message) {
  def caught = message.getProperty('CamelExceptionCaught')
  message.body = "\${caught.class.simpleName} $caught.statusCode $caught.responseBody"
  message
}
def zip(message) { message.body = [0xff, 0, 1] as byte[]; message }
def size(message) { message.body = message.getBody(byte[]).encodeHex().toString(); message }
`.replaceAll('\n', '\r\n'),
  'broken.groovy': 'def processData(message) {\n  new Unknown()\n}\n',
  'group.xsl': `<xsl:stylesheet version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:cpi="http://sap.com/it/">
  <xsl:output method="text"/><xsl:param name="mark"/><xsl:param name="exchange"/>
  <xsl:template match="/"><xsl:for-each-group select="//i" group-by="@k">
    <xsl:value-of select="concat(current-grouping-key(), $mark, sum(current-group()))"/>
  </xsl:for-each-group><xsl:value-of select="cpi:setHeader($exchange, 'Items', count(//i))"/></xsl:template>
</xsl:stylesheet>`,
};
const groovy = (name) => ({ groovy: 'My script-1.groovy', function: name });
const post = (body, reply) => ({ post: { path: '/in', body, reply } });
const failsWith = (code, text) => ({ expect: { messages: [{ status: 'failed', error: { code, text: { $contains: text } } }] } });
const scenario = (flow, ...steps) => ({ flow, steps: [{ start: {} }, ...steps] });
const forgets = scenario({ steps: [groovy('leave'), { http: {} }] }, post('x'), post('x'), { expect: { target: ['1 null 0', '2 over 1'] } });

const cases = {
  api: scenario(
    { steps: [groovy(), groovy('second'), { http: {} }], valueMappings: [{ 'SF:Country': 'Österreich', 'ERP:Land': 'AT' }] },
    post({ country: 'Österreich', lines: [{ name: 'Sand' }, { name: 'Öl "5"\n😀' }] }),
    {
      expect: {
        target: [{ user: 'erp', last: 'Öl "5"\n😀', count: 2 }],
        journal: { 'script-log': [{ form: 'attachment', name: 'Order', body: 'AT ***' }, { form: 'output', body: 'printed' }] },
      },
    }),
  first: forgets,
  again: forgets,
  'between two parts': scenario(
    { steps: [{ split: { separator: ',', steps: [groovy('fail'), { http: {} }] } }] },
    post('a,b,c'),
    failsWith('SCRIPT_FAILED', 'My script-1.groovy:31: java.lang.IllegalStateException: no b'),
    { expect: { target: ['a'], fates: { delivered: 0, dropped: 1 } } }),
  handler: scenario(
    { steps: [{ http: {} }], onError: [groovy('handle')] },
    { fault: { at: 'target', reply: { status: 409, body: 'locked' } } },
    post('x', { body: 'AhcOperationFailedException 409 locked' }),
    { expect: { fates: { dropped: 1 } } }),
  bytes: scenario({ steps: [groovy('zip'), groovy('size'), { http: {} }] }, post('x'), { expect: { target: ['ff0001'] } }),
  invalid: scenario({ steps: [{ groovy: 'broken.groovy' }] }, post('x'), failsWith('SCRIPT_INVALID', 'broken.groovy:2: unable to resolve class Unknown')),
  xslt: scenario(
    { steps: [{ set: { properties: { mark: '=' } } }, { xslt: 'group.xsl' }, { check: { headers: { Items: '3' } } }, { http: {} }] },
    post('<a><i k="x">1</i><i k="y">2</i><i k="x">3</i></a>'),
    { expect: { target: ['x=4y=2'], messages: 1 } },
    post('<!DOCTYPE a [<!ENTITY e SYSTEM "group.xsl">]><a>&e;</a>'),
    failsWith('XSLT_FAILED', 'group.xsl: the body is not XML')),
};

function folder(t, chosen) {
  const shared = { name: 'Scripts', sender: { https: '/in' }, credentials: { ERP_User: { user: 'erp', password: 's3cret' } } };
  return scratch(t, { ...files, 'scripts.yaml': JSON.stringify({ ...shared, cases: chosen }) });
}

test('scripts and stylesheets run in one JVM, and no scenario sees what another left', async (t) => {
  const { status, stdout, stderr } = await orgsim(['run', '--allow-exec', '--jobs', '1', 'scripts.yaml'], { cwd: folder(t, cases) });
  assert.equal(status, 0, stdout + stderr);
  assert.equal(stdout.match(/^PASS/gm).length, Object.keys(cases).length);
});

test('a script needs --allow-exec, and without Java the error says what to install', async (t) => {
  const cwd = folder(t, { forgets });
  const refused = await orgsim(['run', 'scripts.yaml'], { cwd });
  assert.match(refused.stderr, /runs a script; pass --allow-exec/);
  assert.equal(refused.status, 2);

  for (const env of [{ PATH: cwd }, { ORGSIM_GROOVY_JAR: 'none.jar' }]) {
    const bare = await orgsim(['run', '--allow-exec', 'scripts.yaml'], { cwd, env });
    assert.match(bare.stdout + bare.stderr, /apt-get install groovy/);
    assert.equal(bare.status, 3);
    assert.equal((await orgsim(['check', 'scripts.yaml'], { cwd, env })).status, 0);
  }
});

test('a command sees properties and the error that its handler has caught', async (t) => {
  const answer = `require('readline').createInterface(process.stdin).on('line', (line) => {
    const { properties, caught } = JSON.parse(line);
    console.log(JSON.stringify({ properties: { seen: properties.order + ' ' + caught.code } }));
  })`;
  const flow = {
    steps: [{ set: { properties: { order: 'A-1' } } }, { end: 'error' }],
    onError: [{ exec: [process.execPath, '-e', answer] }, { mail: { to: 'a@example.com', subject: '${properties.seen}' } }],
  };
  const cwd = folder(t, { exec: scenario(flow, post('x'), { expect: { mail: [{ subject: 'A-1 ERROR_END' }], fates: { dropped: 1 } } }) });
  const { status, stdout, stderr } = await orgsim(['run', '--allow-exec', 'scripts.yaml'], { cwd });
  assert.equal(status, 0, stdout + stderr);
});
