// Consumers in virtual time: unchanged, on the org's clock, and with the verdicts of the real one.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { describe, test } from 'node:test';

import { conform, flawed, languages, only, python } from './conform-support.js';
import { launch, program, scratch, until } from './support.js';

const publish = '{publish: {channel: /event/Order__e, fields: {Ref__c: order}}}';

function suite(t, steps, more = '') {
  const text = `name: Test\nfeatures: [cometd]\n${more}
sender: {eventType: platform-event, channelName: /event/Order__e, transport: cometd}
steps: [{start: {}}, ${steps}, {expect: {standard: at-least-once}}]`;
  return ['--features', 'cometd', '--suite', path.join(scratch(t, { 'test.yaml': text }), 'test.yaml')];
}

function journal(run, kind) {
  const text = fs.readFileSync(path.join(run.report, run.results.scenarios[0].journal), 'utf8');
  const entries = text.trim().split('\n').map(JSON.parse);
  return entries.filter((entry) => entry.kind === kind);
}

// One at a time, since a thread takes longest to wake on a processor that is idle.
test('time does not jump while one thread or process wakes another', async (t) => {
  const script = ['bash', '-c', 'for i in $(seq 100); do x=$(echo a | cat); done; exec "$@"', 'script'];
  for (let i = 0; i < 10; i++) {
    const run = await conform(t, [...suite(t, publish), '--', ...script, ...flawed]);
    assert.equal(run.status, 0, run.text);
  }
});

describe('virtual time', { concurrency: 3 }, () => {
  for (const [language, build] of Object.entries(languages))
    test(`${language} lives through an idle hour and an outage`, async (t) => {
      const outage = '{fault: {at: cometd.handshake, error: server-too-busy, for: 10m}}, {fault: {at: cometd.poll, cut: reset}}';
      const run = await conform(t, [...suite(t, `{wait: 1h}, ${outage}, ${publish}`), '--', ...(await build(scratch(t)))]);
      assert.equal(run.status, 0, run.text);
      assert.equal(run.results.clock, 'virtual');
      assert.ok(journal(run, 'call')[0].ms > 70 * 60_000);
      // A timeout that came early would have ended one of the hour's long polls.
      assert.equal(journal(run, 'subscribed').length, 2);
    });

  test("the consumer's calendar is the org's, and certificates hold on it", async (t) => {
    const script = `import consumer, os, ssl, time, urllib.request
def stamp(body):
    urllib.request.urlopen(os.environ['ORGSIM_TLS_LOGIN_URL'] + '/services/data', context=ssl.create_default_context(cafile=os.environ['ORGSIM_CA_FILE']))
    consumer.call_target(f'{time.time()} {body}')
consumer.main(stamp)`;
    const [interpreter, option, file] = python('consumer.py');
    const steps = suite(t, `{wait: 5h}, {advance: 1h}, ${publish}`, 'clock: "2019-05-01T00:00:00Z"');
    const run = await conform(t, [...steps, '--', interpreter, option, '-c', script], { cwd: path.dirname(file) });
    assert.equal(run.status, 0, run.text);
    const [call] = journal(run, 'call');
    assert.equal(new Date(parseFloat(call.body) * 1000).toISOString().slice(0, 14), '2019-05-01T06:');
    assert.match(call.body, /"CreatedDate": "2019-05-01T06:/);
  });

  test('a pause of a minute is waited for, and reported', async (t) => {
    const run = await conform(t, [...only('two-failures'), '--features', 'cometd', '--', ...python('consumer.py', '60')]);
    assert.equal(run.status, 0, run.text);
    const [recovery] = run.results.scenarios.flatMap((each) => each.recoveries ?? []);
    assert.ok(recovery.ms >= 60_000, run.text);
    assert.match(run.stdout, /back after 1m/);
  });

  test('--within is never stretched', async (t) => {
    const run = await conform(t, [...only('connection-cut'), '--features', 'cometd', '--within', '50s', '--', ...python('consumer.py', '60')]);
    assert.match(run.stdout, /Time ran out: after 50s/);
  });

  test('a long outage is reported with its cost', async (t) => {
    const run = await conform(t, [...only('two-hour-outage'), '--features', 'cometd', '--', ...python('consumer.py', '60')]);
    assert.match(run.stdout, /the outage cost 1[12]\d failed tries, 1 login and 1 delivery/);
  });

  test('crash points that were never reached are no pass', async (t) => {
    const steps = `${publish}, {expect: {fates: {}}}, {wait: 10s}, {heal: {}}, {kill: {atEveryWrite: true}}, {start: {}}`;
    const run = await conform(t, [...suite(t, steps), '--', ...python('consumer.py')]);
    assert.match(run.results.scenarios[0].reason, /^not judged: the consumer was not seen to write/, run.text);
  });

  /** Gives shell commands that ask something of a server that never answers. */
  async function holdClock(t) {
    const silent = net.createServer((socket) => socket.on('error', () => {}).resume());
    await once(silent.listen(0, '127.0.0.1'), 'listening');
    t.after(() => silent.close());
    return `exec 3<>/dev/tcp/127.0.0.1/${silent.address().port}; echo hello >&3`;
  }

  test('a consumer that holds the clock does not make a wait take hours', async (t) => {
    const busy = ['bash', '-c', `${await holdClock(t)}; "$@"`, 'bash', ...python('consumer.py')];
    const run = await conform(t, [...suite(t, `${publish}, {expect: {fates: {}}}, {wait: 2h}, ${publish}`), '--', ...busy]);
    assert.match(run.results.scenarios[0].reason, /^not judged: the consumer is too seldom idle/, run.text);
  });

  test('costly starts are not taken for the pace of a long wait', async (t) => {
    const script = `
      echo >> "$ORGSIM_STATE_DIR/starts"
      case $(wc -l < "$ORGSIM_STATE_DIR/starts") in
        1) exec timeout 10 "$@" ;;
        [2-8]) ${await holdClock(t)}; exec sleep 2 ;;
      esac
      exec "$@"`;
    const file = { command: ['bash', '-c', script, 'bash', ...python('consumer.py')], features: ['cometd'], restarts: 10 };
    const consumer = path.join(scratch(t, { 'consumer.json': JSON.stringify(file) }), 'consumer.json');
    const run = await conform(t, [...suite(t, `${publish}, {expect: {fates: {}}}, {wait: 2h}, ${publish}`), '--consumer', consumer]);
    assert.deepEqual([run.results.scenarios[0].status, run.results.scenarios[0].restarts], ['passed', 8], run.text);
  });
});

describe('real time instead', { concurrency: 3 }, () => {
  const lines = (text) => text.split('\n').filter((line) => line.includes('real time'));

  test('when asked for, without the scenarios that need the other', async (t) => {
    const filters = ['events-arrive', 'two-hour-outage', 'crash-points', 'silent-stream'].flatMap((name) => ['--filter', name]);
    const run = await conform(t, ['--clock', 'real', ...filters, '--', ...flawed]);
    assert.equal(run.results.clock, 'real');
    assert.match(run.stdout, /2 scenarios, each because it needs virtual time/);
    assert.deepEqual(lines(run.stdout), ['SKIP  1 scenario, because it takes minutes of real time; add --slow']);
  });

  test('where ptrace is denied, as in some containers', async (t) => {
    const report = scratch(t);
    // A seccomp filter of four instructions, which fails ptrace with EPERM and allows every other call.
    const deny = `import ctypes, os, struct, sys
code = ctypes.create_string_buffer(struct.pack('HBBI' * 4, 0x20, 0, 0, 0, 0x15, 0, 1, 101, 6, 0, 0, 0x50001, 6, 0, 0, 0x7fff0000))
prctl = ctypes.CDLL(None).prctl
assert prctl(38, 1, 0, 0, 0) == 0 and prctl(22, 2, struct.pack('HP', 4, ctypes.addressof(code))) == 0
os.execv(sys.argv[1], sys.argv[1:])`;
    const args = ['-c', deny, program, 'conform', '--report', report, ...suite(t, publish), '--', ...flawed];
    const run = await launch('/usr/bin/python3', args, { env: { LSAN_OPTIONS: 'detect_leaks=0' } }).done;
    assert.equal(run.status, 0, run.stdout + run.stderr);
    assert.deepEqual(lines(run.stdout + run.stderr), ['Running in real time, since the system denies ptrace.']);
    assert.equal(JSON.parse(fs.readFileSync(path.join(report, 'results.json'))).clock, 'real');
  });

  test('for a command that has a daemon start the consumer, as docker does', async (t) => {
    const daemon = net.createServer((socket) => {
      socket.on('error', () => {});
      socket.once('data', (settings) => {
        const consumer = launch(flawed[0], flawed.slice(1), { env: { ORGSIM_SETTINGS: String(settings) } });
        socket.on('close', () => consumer.kill()).write('started\n');
      });
    });
    await once(daemon.listen(0, '127.0.0.1'), 'listening');
    t.after(() => daemon.close());
    const client = `exec 3<>/dev/tcp/127.0.0.1/${daemon.address().port}; printf %s "$ORGSIM_SETTINGS" >&3; cat <&3`;
    const run = await conform(t, [...suite(t, publish), '--', 'bash', '-c', client]);
    assert.equal(run.status, 0, run.text);
    assert.equal(run.results.clock, 'real');
    assert.equal(lines(run.stdout).length, 1);
  });

  test('never for a nightly job, and for no unknown name', async (t) => {
    const nightly = await conform(t, ['--clock', 'real', '--features', 'nightly', '--', ...flawed]);
    assert.match(nightly.stderr, /the feature nightly needs virtual time, but --clock is real/);
    const unknown = await conform(t, ['--clock', 'fast', '--', ...flawed]);
    assert.match(unknown.stderr, /--clock must be virtual or real, not "fast"/);
    assert.deepEqual([nightly.status, unknown.status], [2, 2]);
  });
});

/** Starts a server on a Unix socket in a scratch folder, and gives the variables that lead to it. */
async function startPostgres(t) {
  const versions = '/usr/lib/postgresql';
  const bin = path.join(versions, fs.readdirSync(versions).at(-1), 'bin');
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'orgsim-test-'));
  // It refuses to run as root.
  const user = { cwd: folder, ...(process.getuid() === 0 && { uid: 65534, gid: 65534 }) };
  fs.chmodSync(folder, 0o777);
  const made = await launch(`${bin}/initdb`, ['--no-sync', '-A', 'trust', '-U', 'test', 'data'], user).done;
  assert.equal(made.status, 0, made.stderr);
  const server = launch(`${bin}/postgres`, ['-D', 'data', '-F', '-h', '', '-k', folder], user);
  t.after(async () => {
    server.kill('SIGQUIT');
    await server.done;
    fs.rmSync(folder, { recursive: true });
  });
  await until(() => server.err.includes('ready to accept connections'));
  return { psql: `${bin}/psql`, env: { PGHOST: folder, PGUSER: 'test', PGDATABASE: 'postgres', PGPORT: '5432' } };
}

test('a consumer that gives PostgreSQL five seconds', { concurrency: 6 }, async (t) => {
  const { psql, env } = await startPostgres(t);
  const statements = [
    ['a slow statement', 'select pg_sleep(1)', 0],
    ['a slow statement that is answered in parts', "do $$ begin raise notice 'busy'; perform pg_sleep(1); end $$", 0],
    ['a statement that takes too long', 'select pg_sleep(600)', 1],
  ];
  const runs = statements.flatMap(([name, statement, status], index) =>
    ['virtual', 'real'].map((clock) =>
      t.test(`${name} ${status ? 'fails' : 'passes'} in ${clock} time`, async (each) => {
        const table = `${clock}_${index}`;
        const file = {
          command: python('database.py'),
          env: { ...env, STATEMENT: `${statement}; insert into ${table} values (%s)` },
          reset: [psql, '-qc', `create table if not exists ${table} (body text); truncate ${table}`],
          observe: [psql, '-Atc', `select body from ${table}`],
          restarts: 0,
        };
        const folder = scratch(each, { 'consumer.json': JSON.stringify(file) });
        const run = await conform(each, [...suite(each, publish), '--clock', clock, '--consumer', path.join(folder, 'consumer.json')]);
        assert.equal(run.status, status, run.text);
        assert.equal(run.results.clock, clock);
        if (status) assert.match(run.stdout, /The database did not answer in time/);
      }),
    ),
  );
  await Promise.all(runs);
});
