// What the two consumers share: their settings, their position, and handing an event on.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * One of the variables that `orgsim conform` sets.
 * @param {string} name without its ORGSIM_ prefix
 */
export function setting(name) {
  const value = process.env[`ORGSIM_${name}`];
  if (!value) throw new Error(`ORGSIM_${name} is not set`);
  return value;
}

const positionFile = join(setting('STATE_DIR'), 'position');

/** The replay ID of the last event that the target accepted. */
export const position = {
  read: () => (existsSync(positionFile) ? Number(readFileSync(positionFile, 'utf8')) : undefined),

  /** @param {number} replayId */
  save(replayId) {
    writeFileSync(`${positionFile}.new`, String(replayId));
    renameSync(`${positionFile}.new`, positionFile);
  },

  /** For a position that the org refuses. The next subscription starts at the earliest event. */
  forget() {
    console.error(`Replay ID ${position.read()} is no longer valid. Events may be missing: reconcile.`);
    rmSync(positionFile, { force: true });
  },
};

/**
 * Waits 100 ms after a first failure, and twice as long after each further one, up to 30 s.
 * @param {number} failures
 */
export function pause(failures) {
  return sleep(Math.min(100 * 2 ** failures, 30_000));
}

/**
 * Returns only when the target has accepted the event.
 * @param {unknown} event
 */
export async function handOn(event) {
  const body = JSON.stringify(event, (_key, value) => (typeof value === 'bigint' ? String(value) : value));
  for (let failures = 0; ; failures++) {
    try {
      const reply = await fetch(setting('TARGET_URL'), {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body,
        signal: AbortSignal.timeout(30_000),
      });
      await reply.arrayBuffer();
      if (reply.ok) return;
      console.error(`The target answered ${reply.status}`);
    } catch (error) {
      console.error(`The target did not answer: ${error}`);
    }
    await pause(failures);
  }
}

/**
 * Subscribes again whenever a subscription ends, one at a time. The pauses grow until one makes progress.
 * @param {() => Promise<void>} subscribe
 */
export async function keepSubscribed(subscribe) {
  for (let failures = 0; ; failures++) {
    const before = position.read();
    await subscribe().catch((error) => console.error(`The subscription ended: ${error.cause ?? error}`));
    if (position.read() !== before) failures = 0;
    await pause(failures);
  }
}
