// A consumer of every feature that is sound unless its argument names a flaw: `node flawed.js FLAW`.
// tests/e2e/conform-flaws.test.js lists the flaws, with the requirement that each must break.
import { setTimeout as sleep } from 'node:timers/promises';
import { flaw, sender, session } from './common.js';

function source() {
  if (flaw('nightly')) return './nightly.js';
  if (sender.processingMode === 'schedule') return './query.js';
  return sender.transport === 'cometd' ? './cometd.js' : './pubsub.js';
}

const { consume } = await import(source());

async function keepConsuming() {
  for (let tries = 1; ; tries++) {
    try {
      await consume();
    } catch (error) {
      console.error(error.message);
      if (flaw('exits-on-error')) process.exit(1);
      if (flaw('maintenance-page-parsed') && error instanceof SyntaxError) await sleep(1e9);
      if (error.unauthenticated && !flaw('dead-token-kept')) session.forget();
      if (flaw('never-reconnects') || (flaw('advice-none-is-final') && error.advice === 'none')) await sleep(1e9);
      if (flaw('two-recoveries') && !error.unauthenticated) void keepConsuming();
    }
    if (flaw('gives-up') && tries === 100) await sleep(1e9);
    if (!flaw('no-pause')) await sleep(flaw('long-pause') ? 15_000 : tries > 50 ? 60_000 : 100);
  }
}

await keepConsuming();
