// faye as a streaming server on loopback. GET /burst?count=N publishes N events of the size that we serve.
import http from 'node:http';
import { createRequire } from 'node:module';

const faye = createRequire(import.meta.url)('faye');
const adapter = new faye.NodeAdapter({ mount: '/cometd', timeout: 110 });
let replayId = 0;

const server = http.createServer((request, response) => {
  const asked = new URL(request.url ?? '', 'http://localhost').searchParams;
  for (let i = Number(asked.get('count')); i > 0; i--) {
    const payload = {
      CreatedDate: '2026-01-05T10:00:00.000Z',
      CreatedById: '005000000000001AAA',
      Ref__c: asked.get('text'),
      Qty__c: 2,
    };
    const event = { EventUuid: '5f0c3f0e-8d1b-4c55-9a57-0d8f0a7e2b11', replayId: ++replayId };
    // Straight into the engine, so that only routing and delivery are counted.
    adapter._server._engine.publish({ channel: asked.get('channel'), data: { schema: 'x'.repeat(22), payload, event } });
  }
  response.end();
});
adapter.attach(server);
server.listen(0, '127.0.0.1', () => console.log(JSON.stringify(server.address())));
