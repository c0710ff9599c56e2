// @ts-nocheck: tests carry no types.
// What the tests and benchmarks of flows share.
import fs from 'node:fs';
import path from 'node:path';

import { orgsim, program as programUnderTest, scratch, serve, start, until } from './support.js';

/** Starts an org. Gives it, and `send()` and `resend(...)` for a file with `keys` that is connected to it. */
export async function connected(t, keys, env = {}, program = programUnderTest) {
  const org = await serve(t, [], { program });
  const cwd = scratch(t, { 'org.json': org.child.out });
  const options = { cwd, program, env: { ...env, ORGSIM_SETTINGS: 'org.json' } };
  const write = (changed) => fs.writeFileSync(path.join(cwd, 'send.yaml'), JSON.stringify(changed));
  write(keys);
  return {
    org,
    write,
    stateFile: path.join(cwd, 'send.yaml.db'),
    send: (...args) => start(t, ['send', 'send.yaml', ...args], options),
    resend: (...args) => orgsim(['resend', 'send.yaml', ...args], options),
  };
}

/** The address at which a running `orgsim send` has an https flow. */
export async function endpointOf(sender) {
  return (await until(() => sender.err.match(/https?:\/\/\S+\/http\/\w+/), 'the address of the flow', 20_000))[0];
}
