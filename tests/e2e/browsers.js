// @ts-nocheck: tests carry no types.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { chromium, firefox } from 'playwright-core';

/** A name that the browsers resolve to loopback, but do not trust as they do localhost. */
export const PLAIN_HOST = 'console.test';

function onPath(name) {
  const found = process.env.PATH.split(':').map((folder) => path.join(folder, name)).find(fs.existsSync);
  if (!found) throw new Error(`${name} is not on PATH; scripts/test installs it`);
  return found;
}

/** Each opens the browser on PATH, headless, and able to reach nothing but this machine. Playwright does not see
 * Firefox's downloads, which go to the given folder. */
export const browsers = {
  Chromium: () =>
    chromium.launch({
      executablePath: onPath('chromium'),
      args: ['--disable-gpu', '--disable-quic', '--no-proxy-server', `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1`],
    }),
  Firefox: (downloads) =>
    firefox.launch({
      channel: 'moz-firefox', // the stock build, by WebDriver BiDi
      executablePath: onPath('firefox-esr'),
      firefoxUserPrefs: { 'network.dns.forceResolve': '127.0.0.1', 'network.proxy.type': 0, 'network.trr.mode': 5, 'browser.download.folderList': 2, 'browser.download.dir': downloads ?? os.tmpdir() },
    }),
};
