// Exported iFlows: their translation, `check`, `init --from`, and the example of the tutorial.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { call, end, gateway, http, iflow, modifier, start, step } from './iflow-support.js';
import { launch, orgsim, root, scratch } from './support.js';

const example = path.join(root, 'examples/iflow/customer-master');
const https = start('HTTPS', { urlPath: '/in' });
const post = (body, reply) => ({ post: { path: '/in', body, reply } });
const events = { eventType: 'Platform Events', topic: '/event/Order__e', loginUrl: 'https://login.example.com', userCredential: 'Mine' };
const publish = { publish: { channel: '/event/Order__e', fields: { Ref__c: 'A-1' } } };

async function zip(cwd, name, ...members) {
  assert.equal((await launch('/usr/bin/python3', ['-m', 'zipfile', '-c', name, ...members], { cwd }).done).status, 0);
}

async function run(t, files, flow, steps, { options = [], ...keys } = {}) {
  const scenario = { name: 'An iFlow', flow, ...keys, steps: [{ start: {} }, ...steps] };
  const result = await orgsim(['run', ...options, 'story.yaml'], { cwd: scratch(t, { ...files, 'story.yaml': JSON.stringify(scenario) }) });
  return { ...result, text: result.stdout + result.stderr };
}

async function passes(...given) {
  const { status, text } = await run(...given);
  assert.equal(status, 0, text);
}

test('modifiers, a router whose branches meet, a process call and parameters', async (t) => {
  const files = iflow('a', {
    main: {
      nodes: {
        https,
        read: modifier({ properties: [['qty', 'xpath', '/o/qty'], ['note', 'constant', '{{My Note}} ${x}'], ['both', 'expression', '${property.qty} ${property.note}']] }),
        router: gateway('exclusiveGateway', 'ExclusiveGateway', { default: 'router>word' }),
        large: modifier({ headers: [['Desk', 'constant', 'wholesale']] }),
        word: step('ProcessCallElement', { processId: 'local' }),
        deliver: http('https://{{Host}}/orders/${property.qty}', { httpMethod: 'PUT' }),
        done: end('message'),
        none: end(),
        bad: end('escalation'),
      },
      arrows: ['https>read>router>word>deliver>done', ['router>large', '${property.qty} >= 100'], 'large>word', ['router>none', '/o/qty = 0'], ['router>bad', '/o/qty < 0']],
    },
    local: { properties: { processType: 'directCall' }, nodes: { in: start(), text: modifier({ body: '${property.both} ${header.desk}.' }), out: end() } },
  }, { 'parameters.prop': '#Saved\r\nMy\\ Note=K\\u00f6ln & <b>\r\nHost=erp.example.com\r\n' });
  const order = (qty, reply) => post(`<o><qty>${qty}</qty></o>`, reply);
  await passes(t, files, { iflow: 'a' }, [order(5), order(100), order(0), order(-1, { status: 500 }), {
    expect: {
      target: ['5 Köln & <b> ${x} .', '100 Köln & <b> ${x} wholesale.'].map((text) => text.replace('${', '$$${')),
      journal: { call: [{ method: 'PUT', path: '/orders/5' }, { path: '/orders/100' }] },
      fates: { delivered: 2, filtered: 1, dropped: 1 },
    },
  }]);
  await passes(t, files, { iflow: 'a', parameters: { 'My Note': 'Bonn' } }, [order(5), { expect: { target: [{ $contains: 'Bonn' }] } }]);
  assert.match((await run(t, files, { iflow: 'a', parameters: { Hots: 'x' } }, [{ expect: { target: 0 } }])).text, /unknown parameter "Hots"; did you mean "Host"/);
});

test('Terminate completes the message, and the caller of a local process that escalates goes on', async (t) => {
  const ending = (how) => iflow('a', {
    main: {
      nodes: { https, router: gateway('exclusiveGateway', 'ExclusiveGateway', { default: 'router>ask' }), ask: step('ProcessCallElement', { processId: 'local' }), deliver: http('https://erp.example.com'), done: end(), stop: end('terminate') },
      arrows: ['https>router>ask>deliver>done', ['router>stop', '/o/qty = 0']],
    },
    local: { properties: { processType: 'directCall' }, nodes: { in: start(), out: end(how) } },
  });
  const steps = [post('<o><qty>0</qty></o>'), post('<o><qty>1</qty></o>'), { expect: { target: 1, fates: { delivered: 1, filtered: 1 } } }];
  await passes(t, ending('escalation'), { iflow: 'a' }, steps);
  assert.match((await run(t, ending('terminate'), { iflow: 'a' }, steps)).text, /cannot end the whole message from a local process/);
});

test('a splitter with a gather, a looping call, converters and an exception subprocess', async (t) => {
  const loop = '<standardLoopCharacteristics loopMaximum="2"><loopCondition>${body} contains \'n\'</loopCondition></standardLoopCharacteristics>';
  const files = iflow('a', {
    main: {
      nodes: {
        https,
        xml: step('JsonToXmlConverter', { addXMLRootElement: 'true', additionalRootElementName: 'r' }),
        split: step('Splitter', { splitType: 'GeneralSplitter', exprType: 'XPath', splitExprValue: '/r/n' }),
        each: call('SFTP', {}, 'Send'),
        gather: step('Gather', { aggregationAlgorithm: 'xpath-merge-strategy', sourceXPath: '/r/n' }),
        json: step('XmlToJsonConverter', { xmlJsonSuppressRootElement: 'true' }),
        again: { ...step('ProcessCallElement', { subActivityType: 'LoopingProcess', processId: 'local', postProcessing: 'end' }), inner: loop },
        done: end('message'),
      },
      onError: { nodes: { caught: start(), mail: call('Mail', { to: 'a@example.com; b@example.com', subject: '${exception.message}' }, 'Send'), fail: end('error') } },
    },
    local: { properties: { processType: 'directCall' }, nodes: { in: start(), wrap: modifier({ body: '[${body}]' }), out: end() } },
  });
  await passes(t, files, 'a/', [
    post({ id: 7, n: [1, 2] }, { body: [[{ n: ['1', '2'] }]] }),
    { expect: { target: ['<r><id>7</id><n>1</n></r>', '<r><id>7</id><n>2</n></r>'], fates: { delivered: 1 } } },
    { fault: { at: 'target', after: 1, reply: { status: 503 } } },
    post({ n: [3, 4, 5] }, { status: 500 }),
    { expect: { mail: [{ to: 'a@example.com, b@example.com', subject: { $contains: 'HTTP_503' } }], fates: { delivered: 1, dropped: 1 } } },
  ]);
});

test('JMS and ProcessDirect lead to the other iFlows, with properties only where a tenant passes them', async (t) => {
  const mark = modifier({ properties: [['mark', 'constant', 'kept']] });
  const files = {
    ...iflow('a', { main: { nodes: { in: start('SkyvvaSalesforce', events), mark, queue: call('JMS', { QueueName_outbound: 'Q', TransferExchangeProperties: '1' }, 'Send'), done: end() } } }),
    ...iflow('b', {
      main: { nodes: { in: start('JMS', { QueueName_inbound: 'Q', RetryInterval: '2' }), say: modifier({ body: '${property.mark} ${header.SAPJMSRetries}', headers: [['To', 'constant', '/c']] }), next: call('ProcessDirect', { address: '${header.To}' }), done: end() } },
    }),
    ...iflow('c', { main: { nodes: { in: start('ProcessDirect', { address: '/c' }), say: modifier({ body: '${body} [${property.mark}]' }), deliver: http('https://erp.example.com'), done: end() } } }),
  };
  await passes(t, files, { iflow: ['c', 'b', 'a'] }, [
    publish,
    { expect: { target: ['kept  []'] } },
    { fault: { at: 'target', reply: { status: 503 } } },
    publish,
    { wait: '119s' },
    { expect: { queues: { Q: 1 }, fates: { delivered: 1, pending: 1 } } },
    { wait: '1s' },
    { expect: { target: ['kept 1 []'], fates: { delivered: 2 } } },
  ]);
});

test('Salesforce and SKYVVA receivers write to the org, and a multicast keeps its order', async (t) => {
  const order = '<row><cell>2</cell><cell>both&gt;create</cell></row><row><cell>1</cell><cell>both&gt;wrap</cell></row>';
  const files = iflow('a', {
    main: {
      nodes: {
        https,
        both: { tag: 'parallelGateway', properties: { activityType: 'SequentialMulticast', routingSequenceTable: order } },
        create: call('Salesforce', { operation: 'SObject - Create', sObjectName: 'Account' }),
        wrap: modifier({ body: '<Accounts><Account><skyvvasolutions__ERP_DEBTOR_ID__c>1</skyvvasolutions__ERP_DEBTOR_ID__c><Name>B</Name></Account></Accounts>' }),
        upload: call('SkyvvaSalesforce', { salesforceIntegration: 'SAP', salesforceInterface: 'AccountContactAutoSwitch_IN', skyvvaIntegrationMode: 'Auto-Switch' }),
        done: end(),
      },
      arrows: ['https>both>create>done', 'both>wrap>upload>done'],
    },
  });
  await passes(t, files, { iflow: 'a' }, [post('<Account><Name>A</Name></Account>', { status: 200 }), {
    expect: { journal: { accepted: [{ step: 'upload' }, { step: 'create', object: 'Account' }] } },
  }]);
});

test('a filter takes the first node, all nodes or the text, by its type', async (t) => {
  for (const [xpathType, body] of [['Node', '<i>a</i>'], ['Nodelist', '<i>a</i><i>b</i>'], ['String', 'a']]) {
    const files = iflow('a', { main: { nodes: { https, filter: step('Filter', { xpathType, wrapContent: '//i[. ne &apos;c&apos;]' }), done: end() } } });
    await passes(t, files, { iflow: 'a' }, [post('<r><i>a</i><i>b</i><i>c</i></r>', { body }), { expect: { messages: 1 } }]);
  }
});

test('a variable outlives a restart, and the HTTP adapter makes its own retries', async (t) => {
  const variable = '<row><cell>Last.Run</cell><cell/><cell>expression</cell><cell>${body}+</cell><cell>local</cell></row>';
  const propertyTable = "<row><cell id='Name'>last</cell><cell id='Type'>persisted variables</cell><cell id='Value'>Last.Run</cell><cell id='Default'>never</cell></row>";
  const files = iflow('a', {
    main: {
      nodes: {
        timer: start(),
        read: step('Enricher', { propertyTable, wrapContent: '${property.last}' }),
        write: step('Variables', { variable }),
        deliver: http('https://erp.example.com', { retryOnConnectionFailure: 'true', retryIteration: '2', httpErrorResponseCodes: '502, 503' }),
        done: end(),
      },
    },
  });
  let firings = 0;
  const fire = (status) => ({ post: { path: '/timer', body: `firing ${++firings}`, reply: { status } } });
  const refuse = (status, times) => ({ fault: { at: 'target', times, reply: { status } } });
  await passes(t, files, { iflow: 'a' }, [
    refuse(503, 2), fire(200), { restart: {} }, refuse(503, 3), fire(500), refuse(500, 1), fire(500), fire(200),
    { expect: { target: ['never', 'never+++'], journal: { call: 8 }, fates: { dropped: 2 } } },
  ]);
});

test('a call that may be a lookup does not hide an event that never reached its receiver', async (t) => {
  const routed = (address) => iflow('a', {
    main: {
      nodes: {
        https,
        keep: modifier({ properties: [['order', 'expression', '${body}']] }),
        Ask: http(address),
        restore: modifier({ body: '${property.order}' }),
        read: modifier({ properties: [['qty', 'xpath', '/qty']] }),
        router: gateway('exclusiveGateway', 'ExclusiveGateway', { default: 'router>Deliver' }),
        Deliver: http('https://erp.example.com/orders'),
        done: end(),
        none: end(),
        bad: end('error'),
      },
      arrows: ['https>keep>Ask>restore>read>router>Deliver>done', ['router>none', '/qty = 0'], ['router>bad', '/qty < 0']],
      onError: { nodes: { caught: start(), swallowed: end() } },
    },
  });
  const asking = routed('https://erp.example.com/search');
  const orders = (fates) => [...['<qty>1</qty>', '<qty>0</qty>', '<qty>-1</qty>', 'no XML'].map((body) => post(body)), { expect: { fates } }];
  await passes(t, asking, { iflow: 'a' }, orders({ delivered: 2, dropped: 2 }));
  const exact = orders({ delivered: 1, filtered: 1, dropped: 2 });
  await passes(t, asking, { iflow: 'a', stubs: { Ask: [{ http: { lookup: true } }] } }, exact);
  await passes(t, routed('https://erp.example.com/oauth/token?grant_type=client_credentials'), { iflow: 'a' }, exact);
  assert.match((await orgsim(['check', 'a'], { cwd: scratch(t, asking) })).stdout, /"Ask" counts as a delivery even if/);

  // Once the route has passed over the other send, a later error takes nothing back.
  const steps = [{ http: {} }, { route: [{ when: { status: 202 }, steps: [{ http: { url: '/alert' } }] }] }, { check: { status: 500 } }];
  await passes(t, {}, { steps }, [post('one'), { expect: { fates: { delivered: 1 } } }], { sender: { https: '/in' } });
});

test('a stylesheet gives text or bytes, by the output format of its step', async (t) => {
  const sheet = '<stylesheet version="2.0" xmlns="http://www.w3.org/1999/XSL/Transform"><output method="text" encoding="ISO-8859-1"/></stylesheet>';
  const mapping = (mappingoutputformat) => step('Mapping', { subActivityType: 'XSLTMapping', mappingoutputformat, mappinguri: 'src/main/resources/m.xsl' });
  const nodes = {
    https, text: mapping('String'), first: call('SFTP', {}, 'Send'), wrap: modifier({ body: '<a>${body}</a>' }),
    bytes: mapping('Bytes'), encode: step('Encoder', { encoderType: 'Base64 Encode' }), second: call('SFTP', {}, 'Send'), done: end(),
  };
  const target = ['Köln', { $contains: Buffer.from('Köln', 'latin1').toString('base64') }];
  const files = iflow('a', { main: { nodes } }, { 'm.xsl': sheet });
  await passes(t, files, { iflow: 'a' }, [post('<a>Köln</a>'), { expect: { target } }], { options: ['--allow-exec'] });
});

const mapped = iflow('a', {
  main: {
    nodes: {
      in: start('SkyvvaSalesforce', { ...events, Flavour: 'mild', replayId: '7' }),
      'Map Order': step('Mapping', { mappingType: 'MessageMapping' }),
      Ask: call('HCIOData', { operation: 'Query(GET)' }),
      Log: step('Script', { script: 'log.groovy', scriptBundleId: 'Shared' }),
      Deliver: http('https://erp.example.com/orders'),
      Word: modifier({ body: '${mandatoryBodyAs(Order)}' }),
      done: end(),
    },
  },
});

test('what cannot run is refused by name, unless a stub replaces it', async (t) => {
  const steps = [publish, { expect: { target: ['mapped asked'], messages: [{ steps: { Word: { body: 'taken' } } }] } }];
  const refused = await run(t, mapped, { iflow: 'a' }, steps);
  assert.match(refused.text, /"Map Order" \(Message Mapping\): .*\n.*"Word" \(Content Modifier\): .*mandatoryBodyAs.*\n.*collection Shared/);
  assert.equal(refused.status, 2);

  const stubs = { 'Map Order': { body: 'mapped' }, 'Ask-peer': { body: '${body} asked' }, Log: [], Deliver: { body: 'taken' }, Word: {} };
  const stubbed = await run(t, mapped, { iflow: 'a', stubs }, steps);
  assert.equal(stubbed.status, 0, stubbed.text);
  assert.match(stubbed.text, /did not understand: Flavour/);
  assert.match((await run(t, mapped, { iflow: 'a', stubs: { ...stubs, Delivr: [] } }, steps)).text, /"Delivr"; did you mean "Deliver"/);
});

test('check lists the steps and settings of a zip, of a zipped folder, and of a package', async (t) => {
  const cwd = scratch(t, mapped);
  await zip(path.join(cwd, 'a'), '../flat.zip', 'src');
  await zip(cwd, 'folder.ZIP', 'a');
  fs.copyFileSync(path.join(cwd, 'flat.zip'), path.join(cwd, '1f_content'));
  await zip(cwd, 'package.zip', '1f_content');
  const { status, stdout, stderr } = await orgsim(['check', '--json', 'flat.zip', 'folder.ZIP', 'package.zip'], { cwd });
  assert.equal(status, 0, stderr);
  const reports = stdout.trim().split('\n').map((line) => JSON.parse(line));
  assert.equal(reports.length, 3);
  for (const report of reports) {
    assert.deepEqual(report.unsupported.map(({ name }) => name), ['Map Order', 'Word']);
    assert.deepEqual([report.missing, report.notUnderstood], [['Shared'], ['Flavour']]);
    assert.deepEqual(report.sender, { eventType: 'platform-event', channelName: '/event/Order__e' });
  }
});

test('a damaged or endless export is refused', async (t) => {
  const circle = iflow('circle', { main: { nodes: { https, a: modifier({}), b: modifier({}) }, arrows: ['https>a>b>a'] } });
  const cwd = scratch(t, { ...circle, 'text.zip': 'no zip', 'bad/src/main/resources/a.iflw': '<a><b></a>', 'big/src/main/resources/a.groovy': '' });
  fs.truncateSync(path.join(cwd, 'big/src/main/resources/a.groovy'), 300 << 20);
  for (const [name, message] of [['text.zip', /not a zip file/], ['none.zip', /there is no zip/], ['bad', /a\.iflw:1:/], ['big', /more than 256 MiB/]]) {
    const { status, stderr } = await orgsim(['check', name], { cwd });
    assert.match(stderr, message);
    assert.equal(status, 2);
  }
  assert.match((await orgsim(['check', 'circle'], { cwd })).stdout, /cannot run as it is[^]*go round in a circle/);
});

test('a suite from init finds a loss, whose remedy is proved on the iFlow, and explore saves one that runs', async (t) => {
  const cwd = scratch(t, iflow('a', { main: { nodes: { in: start('SkyvvaSalesforce', events), deliver: http('https://erp.example.com'), done: end() } } }));
  assert.equal((await orgsim(['init', '--from', 'a', 'suite'], { cwd })).status, 0);
  assert.equal((await orgsim(['init', '--from', 'a', 'suite'], { cwd })).status, 2);
  const { stdout } = await orgsim(['run', 'suite'], { cwd });
  assert.match(stdout, /^PASS {2}A cleared field/m);
  assert.match(stdout, /^FAIL {2}Nothing is lost[^]*Remedy: .*replayPresetForInvalidReplayId: earliest/m);
  assert.match(stdout, /^FAIL {2}An event that the receiver refuses[^]*Remedy: .*JMS queue/m);

  const explored = await orgsim(['explore', '--runs', '20', '--out', 'found', 'suite/scenarios/clear.yaml'], { cwd });
  assert.equal(explored.status, 1, explored.stdout + explored.stderr);
  assert.equal((await orgsim(['run', 'found'], { cwd })).status, 1);
});

test("the tutorial's iFlow passes the customer-master scenarios, and fails them if it forgets nulledFields", async (t) => {
  const folder = path.join(root, 'scenarios/customer-master');
  const cwd = scratch(t);
  for (const name of fs.readdirSync(folder)) {
    const text = fs.readFileSync(path.join(folder, name), 'utf8');
    // A script has one code for all its errors, where the built-in steps each have their own.
    const scripted = text.replace(/^flow: customer-master$/m, 'flow: tutorial.zip').replaceAll(/TRANSFORM_REJECTED|CHECK_FAILED/g, 'SCRIPT_FAILED');
    if (scripted.includes('tutorial.zip')) fs.writeFileSync(path.join(cwd, name), scripted);
  }
  await zip(example, path.join(cwd, 'tutorial.zip'), 'META-INF', 'src');
  assert.equal((await orgsim(['init', '--from', 'tutorial.zip', 'suite'], { cwd })).status, 0);
  const sound = await orgsim(['run', '--allow-exec', '--jobs', '1', '.', path.join(example, '../phone-clear.yaml')], { cwd });
  assert.equal(sound.status, 0, sound.stdout + sound.stderr);
  assert.ok(sound.stdout.match(/^PASS/gm).length > 25);

  const copy = scratch(t);
  const script = path.join(copy, 'src/main/resources/script/BuildCustomerChanges.groovy');
  fs.cpSync(example, copy, { recursive: true });
  fs.writeFileSync(script, fs.readFileSync(script, 'utf8').replace('? header.nulledFields :', '? [] :'));
  await zip(copy, path.join(cwd, 'tutorial.zip'), 'META-INF', 'src');
  const forgetful = await orgsim(['run', '--allow-exec', 'phone-clear.yaml'], { cwd });
  assert.match(forgetful.stdout, /^FAIL[^]*Phone/m);
  assert.equal(forgetful.status, 1);
});
