// jsforce's streaming client with nothing around it: its own replay extension, and its extension that exits
// on an authentication failure so that a supervisor starts the process again.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import jsforce from 'jsforce';
import { StreamingExtension } from 'jsforce/lib/api/streaming.js';

const { ORGSIM_CHANNEL: channel, ORGSIM_STATE_DIR, ORGSIM_LOGIN_URL, ORGSIM_USERNAME, ORGSIM_PASSWORD, ORGSIM_TARGET_URL } = process.env;
const file = `${ORGSIM_STATE_DIR}/replay-id`;

const connection = new jsforce.Connection({ loginUrl: ORGSIM_LOGIN_URL, version: '62.0' });
await connection.login(ORGSIM_USERNAME, ORGSIM_PASSWORD);

const replayId = existsSync(file) ? Number(readFileSync(file, 'utf8')) : -2;
const extensions = [new StreamingExtension.AuthFailure(() => process.exit(1)), new StreamingExtension.Replay(channel, replayId)];
connection.streaming.createClient(extensions).subscribe(channel, async (data) => {
  await fetch(ORGSIM_TARGET_URL, { method: 'POST', body: JSON.stringify(data) });
  writeFileSync(file, String(data.event.replayId));
});
