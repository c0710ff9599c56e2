// How `orgsim conform` starts, describes, attaches and ends a consumer.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';

import { conform, flawed, only, python } from './conform-support.js';
import { launch, orgsim, scratch, start, until } from './support.js';

const patience = ['--within', '60s', '--start-timeout', '60s'];
const isAlive = (pid) => fs.existsSync(`/proc/${pid}`);

describe('conform', { concurrency: 4 }, () => {
  test('a crash loop fails every scenario, and is told once, with its output and without secrets', async (t) => {
    const run = await conform(t, ['--', 'sh', '-c', 'echo "giving up: $ORGSIM_CLIENT_SECRET ${ORGSIM_CHANNEL}"']);
    const ran = run.results.scenarios.filter((each) => each.status !== 'skipped');
    assert.equal(run.status, 1);
    assert.equal(run.results.summary.passed, 0);
    assert.ok(ran.length > 20);
    for (const each of ran) {
      assert.match(each.failure.message, /crash loop: it ended 6 times .* exited with status 0/);
      assert.equal(each.output, 'giving up: [secret] /event/Order__e\n'.repeat(6));
    }
    assert.equal(run.stdout.match(/^FAIL/gm).length, 2);
    assert.doesNotMatch(run.stdout, /Not met|Remedy/);
    assert.ok(run.stdout.split('\n').length < 25, run.stdout);
  });

  test('one that hangs is started once, and fails every scenario', async (t) => {
    const cwd = scratch(t);
    const run = await conform(t, ['--start-timeout', '1s', '--', 'sh', '-c', 'echo $$ >> pids; sleep 1000'], { cwd });
    const pids = fs.readFileSync(path.join(cwd, 'pids'), 'utf8').trim().split('\n');
    assert.equal(run.status, 1);
    assert.equal(run.results.summary.passed, 0);
    assert.match(run.stdout, /did not subscribe to \/event\/Order__e within 1s/);
    assert.deepEqual(pids.map(isAlive), [false]);
  });

  for (const signal of ['SIGINT', 'SIGKILL'])
    test(`no child outlives ${signal}, not even a daemon that ignores signals`, async (t) => {
      const cwd = scratch(t);
      const script = `trap '' INT TERM HUP; setsid sleep 1000 & echo $$ $! >> pids; exec "$@"`;
      const args = ['conform', ...patience, '--jobs', '2', '--', 'sh', '-c', script, 'sh', ...flawed, 'never-reconnects'];
      const child = start(t, args, { cwd, env: { TMPDIR: cwd } });
      const pids = () => fs.readFileSync(path.join(cwd, 'pids'), { encoding: 'utf8', flag: 'a+' }).match(/\d+/g) ?? [];
      await until(() => pids().length >= 6 && pids().some(isAlive));
      child.kill(signal);
      assert.notEqual((await child.done).status, 0);
      await until(() => !pids().some(isAlive), 'the children to end', 10_000);
    });

  test('the transport is found by itself, and the other is skipped with a reason', async (t) => {
    const run = await conform(t, [...only('events-arrive'), ...patience, '--', ...flawed]);
    assert.equal(run.status, 0, run.text);
    assert.deepEqual(run.results.scenarios.map((each) => each.reason ?? each.status), ['passed', 'it needs the feature cometd']);
  });

  test('the org is called localhost, since some clients keep no cookies from an address', async (t) => {
    const script = 'echo $ORGSIM_LOGIN_URL $ORGSIM_TLS_LOGIN_URL $ORGSIM_PUBSUB_HOST; exec "$@"';
    const run = await conform(t, [...only('events-arrive'), '--features', 'pubsub', '--', 'sh', '-c', script, 'sh', ...flawed]);
    assert.match(run.results.scenarios[0].output, /^http:\/\/localhost:\d+ https:\/\/localhost:\d+ localhost\n/);
  });

  test('the wait for a processor does not count against a start', async (t) => {
    const [, processor] = fs.readFileSync('/proc/self/status', 'utf8').match(/Cpus_allowed_list:\s+(\d+)/);
    // The consumer works for a second, on a processor that it shares with three others.
    const script = `import consumer, os, time
os.sched_setaffinity(0, {${processor}})
end = time.process_time() + 1
rivals = [os.fork() or os.execlp('sh', 'sh', '-c', 'while :; do :; done') for _ in range(3)]
while time.process_time() < end: pass
for rival in rivals: os.kill(rival, 9)
consumer.main(consumer.call_target)`;
    const [interpreter, option, file] = python('consumer.py');
    const args = [...only('events-arrive'), '--features', 'cometd', '--clock', 'real', '--start-timeout', '3s'];
    const run = await conform(t, [...args, '--', interpreter, option, '-c', script], { cwd: path.dirname(file) });
    assert.deepEqual(run.judged('pass'), ['CONSUMER-EVERY-EVENT'], run.text);
  });

  test('a consumer file gives its own channel, org, database and settings', async (t) => {
    const folder = scratch(t, {
      'org.yaml': 'events:\n  Invoice__e: {fields: {Number__c: text, Total__c: {type: number, required: true}}}\n',
      'consumer.yaml': `
command: ${JSON.stringify(flawed)}
env: {TABLE: table.txt, ORGSIM_SETTINGS: "\${settings}"}
features: [pubsub]
org: org.yaml
channel: /event/Invoice__e
markerField: Number__c
fields: {Total__c: 12}
reset: [sh, -c, ": > table.txt"]
observe: [cat, table.txt]
`,
    });
    const filters = ['events-arrive', 'field-added', 'published-while-down', 'target-fails-once'].flatMap((id) => ['--filter', id]);
    const run = await conform(t, ['--consumer', path.join(folder, 'consumer.yaml'), ...patience, ...filters]);
    assert.equal(run.status, 0, run.text);
    assert.equal(run.results.summary.passed, 3);
    assert.match(JSON.stringify(run.results), /give `breakSink` and `mendSink`/);
    assert.match(fs.readFileSync(path.join(folder, 'table.txt'), 'utf8'), /"Number__c":"mk.*"Total__c":/);
  });

  test('a consumer of change events gets records in place of platform events', async (t) => {
    const description = { command: flawed, features: ['cdc'], channel: '/data/ContactChangeEvent', markerField: 'LastName' };
    const file = path.join(scratch(t, { 'consumer.json': JSON.stringify(description) }), 'consumer.json');
    const run = await conform(t, ['--consumer', file, ...patience, ...only('published-while-down')]);
    assert.equal(run.status, 0, run.text);
    assert.equal(run.results.scenarios[0].fates.delivered + (run.results.scenarios[0].fates.duplicated ?? 0), 6);
  });

  test('an attached consumer is told what to configure, and is judged without being stopped', async (t) => {
    const filters = ['events-arrive', 'token-revoked', 'published-while-down'].flatMap((id) => ['--filter', id]);
    const child = start(t, ['conform', '--attach', '--port', '0', '--within', '60s', ...filters]);
    await until(() => child.out.includes('Waiting for it'));
    const stateDir = scratch(t);
    const camel = (name) => name.toLowerCase().replace(/_(.)/g, (_all, letter) => letter.toUpperCase());
    const told = [...child.out.matchAll(/ORGSIM_(\w+)=(.*)/g)].map(([, name, value]) => [camel(name), value]);
    const settings = path.join(stateDir, 'settings.json');
    fs.writeFileSync(settings, JSON.stringify({ ...Object.fromEntries(told), stateDir, sender: {} }));
    const consumer = launch(flawed[0], flawed.slice(1), { env: { ORGSIM_SETTINGS: settings } });
    t.after(() => consumer.kill());
    const run = await child.done;
    assert.equal(run.status, 0, run.stdout + run.stderr);
    assert.match(run.stdout, /\b2 passed/);
    assert.equal(run.stdout.match(/Running in real time, since the consumer is attached\./g).length, 1);
  });

  test('a wrong call or file is refused with its place and the nearest name', async (t) => {
    const cwd = scratch(t, {
      'key.yaml': 'command: [node]\nmarkerFeld: X\n',
      'name.yaml': 'command: [node, "${loginURL}"]\n',
      'channel.yaml': 'command: [node]\nchannel: /topic/Orders\n',
      'sink.yaml': 'command: [node]\nbreakSink: ["true"]\n',
      'field.yaml': 'command: [node]\nhandsOn: [Phon]\n',
      'env.yaml': 'command: [node]\nenv: {DEBUG=1: x}\n',
    });
    const refusals = [
      [['--consumer', 'key.yaml'], /key\.yaml:2:1: .*"markerField"/],
      [['--consumer', 'name.yaml'], /name\.yaml:1:\d+: .*"loginUrl"/],
      [['--consumer', 'channel.yaml'], /channel\.yaml:2:10: add `object`/],
      [['--consumer', 'env.yaml'], /env\.yaml:2:7: .*write NAME: VALUE/],
      [['--consumer', 'sink.yaml'], /sink\.yaml:2:1: .*need each other/],
      [['--consumer', 'field.yaml'], /field\.yaml:2:11: .*"Phone"/],
      [['--standard', 'at-lest-once', '--', 'true'], /did you mean "at-least-once"/],
      [['--features', 'pubsub,comet', '--', 'true'], /did you mean "cometd"/],
      [['--', 'no-such-consumer'], /cannot run "no-such-consumer"/],
      [['--', './env.yaml'], /env\.yaml": the file is not executable/],
      [[], /give either a command/],
    ];
    for (const [args, says] of refusals) {
      const run = await orgsim(['conform', ...args], { cwd });
      assert.equal(run.status, 2);
      assert.match(run.stderr, says);
    }
  });
});
