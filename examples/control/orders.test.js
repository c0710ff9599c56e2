// A test of your own that drives `orgsim serve` through its control API.
//
//   node --test examples/control/orders.test.js
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const channel = '/event/Order__e';

test('an order published during an outage still reaches the target', { timeout: 120_000 }, async (t) => {
  const server = spawn(process.env.ORGSIM ?? 'orgsim', ['serve', '--port', '0', '--json']);
  t.after(() => server.kill());
  const [readyLine] = await once(createInterface(server.stdout), 'line');
  const org = JSON.parse(readyLine);

  const stateDir = mkdtempSync(join(tmpdir(), 'orders-'));
  const consumer = spawn(process.execPath, [fileURLToPath(new URL('../consumers/pubsub.js', import.meta.url))], {
    env: {
      ORGSIM_LOGIN_URL: org.loginUrl,
      ORGSIM_PUBSUB_TLS_ENDPOINT: org.pubsubTlsEndpoint,
      ORGSIM_CLIENT_ID: org.clientId,
      ORGSIM_CLIENT_SECRET: org.clientSecret,
      ORGSIM_TARGET_URL: org.targetUrl,
      ORGSIM_CHANNEL: channel,
      ORGSIM_STATE_DIR: stateDir,
    },
  });
  t.after(async () => {
    if (consumer.kill()) await once(consumer, 'exit');
    rmSync(stateDir, { recursive: true });
  });

  // These are the steps of a scenario file. A live `expect` waits until it holds.
  const steps = [
    { until: { subscribed: channel, within: '60s' } },
    { fault: { at: 'pubsub.stream', error: 'service.unavailable' } },
    { publish: { channel, fields: { Ref__c: 'A-1', Qty__c: 3 } } },
    { expect: { target: [{ payload: { Ref__c: 'A-1', Qty__c: 3 } }], within: '30s' } },
  ];
  const reply = await fetch(`${org.controlUrl}/steps`, { method: 'POST', body: JSON.stringify(steps) });
  assert.equal(reply.status, 200, await reply.text());
});
