// Debian's Python grpcio, with stubs made from Salesforce's own .proto file, which the npm client ships.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { launch, root, scratch, serve } from './support.js';

const PYTHON = '/usr/bin/python3';
const suite = path.join(root, 'tests/e2e/pubsub_grpcio.py');

async function python(args, options) {
  const { status, stderr } = await launch(PYTHON, args, options).done;
  assert.equal(status, 0, stderr);
}

test('Python grpcio', async (t) => {
  const shipped = path.join(root, 'node_modules/salesforce-pubsub-api-client/dist');
  const proto = fs.readdirSync(shipped).find((name) => name.endsWith('.proto'));
  const stubs = scratch(t, { 'pubsub_api.proto': fs.readFileSync(path.join(shipped, proto)) });
  await python(['-m', 'grpc_tools.protoc', '-I.', '--python_out=.', '--grpc_python_out=.', 'pubsub_api.proto'], { cwd: stubs });

  const { controlUrl } = await serve(t);
  for (const group of ['Lookups', 'Publishing', 'Subscribing', 'Managed']) {
    await t.test(group, () => python(['-B', suite, group], { env: { PYTHONPATH: stubs, CONTROL_URL: controlUrl } }));
  }
});
