// @ts-nocheck: tests carry no types.
import fs from 'node:fs';
import path from 'node:path';

import { chromium } from 'playwright-core';

/** The Chromium on PATH, headless, and able to reach nothing but this machine. */
export const openChromium = () =>
  chromium.launch({
    executablePath: process.env.PATH.split(':').map((folder) => path.join(folder, 'chromium')).find(fs.existsSync),
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1'],
  });
