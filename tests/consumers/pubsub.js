import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import grpc from '@grpc/grpc-js';
import protoLoader from '@grpc/proto-loader';
import avro from 'avro-js';
import { flaw, handle, position, session, settings } from './common.js';
import { fetchAll, fillGap } from './reconcile.js';

const BATCH = 100;
const SMALL_BUFFER = 32;
const SILENCE_MS = 280_000;

const proto = protoLoader.loadSync(fileURLToPath(new URL('../../wire/pubsub.proto', import.meta.url)), { defaults: true });
const client = new (grpc.loadPackageDefinition(proto).eventbus.v1.PubSub)(settings.pubsubEndpoint, grpc.credentials.createInsecure());
const managed = settings.managedSubscription;

const long = avro.types.LongType.using({
  fromBuffer: (bytes) => String(bytes.readBigInt64LE()),
  toBuffer: () => Buffer.alloc(8),
  fromJSON: String,
  toJSON: Number,
  isValid: () => true,
  compare: () => 0,
});

const schemas = new Map();
async function schemaOf(id, metadata) {
  const key = flaw('schema-per-topic') ? settings.channel : id;
  if (!schemas.has(key)) {
    const { schemaJson } = await promisify(client.GetSchema).call(client, { schemaId: id }, metadata);
    schemas.set(key, avro.parse(schemaJson, { registry: { long } }));
  }
  return schemas.get(key);
}

/** The names of the fields of a record type whose bits are set. */
function namesOf(type, bitmap) {
  const fields = type.getFields();
  const bits = [...BigInt(bitmap).toString(2).padStart(4 * (bitmap.length - 2), '0')];
  if (!flaw('bitmap-read-from-the-left')) bits.reverse();
  return fields.filter((_field, index) => bits[index] === '1').map((field) => field.getName());
}

function expand(schema, bitmap) {
  if (!bitmap.includes('-')) return namesOf(schema, bitmap);
  if (flaw('nested-bitmaps-ignored')) return [];
  const [index, members] = bitmap.split('-');
  const field = schema.getFields()[index];
  const type = field.getType().getTypes().find((each) => each.getFields);
  return namesOf(type, members).map((name) => `${field.getName()}.${name}`);
}

/** Takes values out of their unions, leaves out what is unset, and turns the header's bitmaps into names. */
function nameFields(schema, record) {
  const isUnion = (value) => value instanceof Object && !Array.isArray(value) && Object.keys(value).length === 1;
  const unwrap = (_key, value) => (isUnion(value) ? Object.values(value)[0] : (value ?? undefined));
  const payload = JSON.parse(JSON.stringify(record, unwrap));
  const header = payload.ChangeEventHeader;
  for (const list of header ? ['changedFields', 'nulledFields', 'diffFields'] : [])
    header[list] = header[list].flatMap((bitmap) => expand(schema, bitmap));
  return payload;
}

async function decode({ event, replayId }, metadata) {
  const schema = await schemaOf(event.schemaId, metadata);
  try {
    return nameFields(schema, flaw('spare-bytes-ignored') ? schema.decode(event.payload).value : schema.fromBuffer(event.payload));
  } catch (error) {
    if (flaw('broken-event-retried') || flaw('schema-per-topic')) throw error;
    if (flaw('replay-id-as-one-number')) return { undecodable: String(BigInt(`0x${replayId.toString('hex')}`)) };
    const encoding = ['hex', 'base64'].find((name) => flaw(`replay-id-in-${name}`));
    return { undecodable: encoding ? replayId.toString(encoding) : String(replayId.readBigUInt64BE()) };
  }
}

let fallback = 'EARLIEST';
function firstRequest() {
  if (managed) return { developerName: managed };
  const start = { topicName: settings.channel, replayPreset: fallback };
  if (!position.value || flaw('restarts-at-earliest')) return start;
  const bytes = Buffer.from(position.value, 'base64');
  const replayId = flaw('replay-id-as-text') ? Buffer.from(String(bytes.readBigUInt64BE())) : bytes;
  return { ...start, replayPreset: 'CUSTOM', replayId };
}

const isRepeat = (replayId) => position.value && replayId.compare(Buffer.from(position.value, 'base64')) <= 0;

async function take(stream, item, metadata) {
  if (flaw('eight-byte-ids') && item.replayId.length !== 8) throw new Error('unexpected replay ID');
  if (flaw('highest-id-wins') && isRepeat(item.replayId)) return;
  const value = await decode(item, metadata).catch((error) => {
    if (!flaw('schema-failure-skipped')) throw error;
    return {};
  });
  if (flaw('reconciles')) await fillGap(value.ChangeEventHeader ?? {});
  await handle(value, () => {
    if (!managed) position.save(item.replayId.toString('base64'));
    else if (!flaw('never-commits')) stream.write({ commitReplayIdRequest: { commitRequestId: item.event.id, replayId: item.replayId } });
  });
}

async function takeAll(stream, events, metadata) {
  if (flaw('concurrent-batch')) {
    for (const item of events) void take(stream, item, metadata);
    return;
  }
  for (const item of flaw('full-buffer-drops') ? events.slice(-SMALL_BUFFER) : events) await take(stream, item, metadata);
}

async function noteRefusal(error) {
  error.unauthenticated = error.code === grpc.status.UNAUTHENTICATED;
  if (!String(error.metadata?.get('error-code')).endsWith('replayid.corrupted')) return;
  if (flaw('stale-id-retried') || flaw('replay-id-as-text')) return;
  if (flaw('reconciles') && !flaw('expiry-not-fetched')) await fetchAll();
  if (flaw('falls-back-to-latest')) fallback = 'LATEST';
  if (flaw('highest-id-wins')) process.argv.push('restarts-at-earliest');
  else position.save(null);
}

export async function consume() {
  const { access_token, instance_url } = await session.get();
  const metadata = grpc.Metadata.fromHttp2Headers({ accesstoken: access_token, instanceurl: instance_url, tenantid: settings.orgId });
  const stream = managed ? client.ManagedSubscribe(metadata) : client.Subscribe(metadata);
  stream.on('error', () => {});
  stream.write({ ...firstRequest(), numRequested: BATCH });
  const watchdog = setTimeout(() => flaw('silence-unnoticed') || stream.cancel(), SILENCE_MS);
  try {
    for await (const { events, latestReplayId } of stream) {
      watchdog.refresh();
      if (events.length === 0 && !managed && !flaw('keep-alives-ignored')) position.save(latestReplayId.toString('base64'));
      await takeAll(stream, events, metadata);
      if (events.length > 0 && !flaw('credit-not-renewed')) stream.write({ numRequested: events.length });
    }
  } catch (error) {
    await noteRefusal(error);
    throw error;
  } finally {
    clearTimeout(watchdog);
    stream.cancel();
  }
}
