// What the tests of the report and the console share. SCREENSHOTS=DIR keeps pictures of both.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, before, describe } from 'node:test';

import { browsers } from './browsers.js';
import { until } from './support.js';

export const MARKUP = '</script><img src=x onerror=document.title=1><b>bold</b>';

/** Calls `define(open)` for each browser. `open(t, url, options?)` gives a page that must not throw or call elsewhere. */
export function inEachBrowser(define) {
  for (const [name, launch] of Object.entries(browsers)) {
    describe(name, () => {
      let browser;
      const downloads = fs.mkdtempSync(path.join(os.tmpdir(), 'orgsim-test-'));
      before(async () => (browser = await launch(downloads)));
      after(() => browser.close().finally(() => fs.rmSync(downloads, { recursive: true })));
      define(async (t, url, options) => {
        const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
        const faults = [];
        page.setDefaultTimeout(Number(process.env.PAGE_TIMEOUT_MS ?? 60_000));
        // Taking a picture puts a style into the page, which its policy refuses.
        page.on('pageerror', ({ message }) => (process.env.SCREENSHOTS && /inline style/.test(message)) || faults.push(message));
        page.on('download', (download) => download.saveAs(path.join(downloads, download.suggestedFilename())));
        page.downloaded = (file) => until(() => fs.statSync(path.join(downloads, file), { throwIfNoEntry: false })?.size && path.join(downloads, file));
        page.on('request', (request) => /^(file|data|blob):/.test(request.url()) || request.url().startsWith(url) || faults.push(request.url()));
        t.after(async () => (await page.context().close(), assert.deepEqual(faults, [])));
        await page.goto(url);
        page.photograph = async (picture) => {
          if (!process.env.SCREENSHOTS) return;
          await page.locator('.notice').waitFor({ state: 'hidden' });
          await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${picture}-${name}.png`), fullPage: true });
        };
        return page;
      });
    });
  }
}

/** The visible texts whose contrast with what lies behind them is below 4.5:1, in the light and the dark scheme. */
export const faintTexts = (page) =>
  page.evaluate(() => {
    const pen = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
    const luminance = (colours) => {
      for (const colour of colours) (pen.fillStyle = colour), pen.fillRect(0, 0, 1, 1);
      const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255).map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
      return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const layers = (element) => (element ? [...layers(element.parentElement), getComputedStyle(element).backgroundColor] : []);
    const texts = [...document.querySelectorAll('body *')].filter((e) => e.checkVisibility() && [...e.childNodes].some((node) => node.nodeValue?.trim()));
    return ['dark', 'light'].flatMap((scheme) => {
      document.documentElement.style.colorScheme = scheme;
      return texts.flatMap((element) => {
        const ratio = luminance([...layers(element), getComputedStyle(element).color]) / luminance(layers(element));
        return Math.max(ratio, 1 / ratio) < 4.5 ? `${scheme}: ${element.textContent}` : [];
      });
    });
  });

/** In a window of 390 px, the texts that are cut or squeezed, and the page itself if it scrolls sideways. */
export async function unreadableTexts(page) {
  await page.setViewportSize({ width: 390, height: 800 });
  return page.evaluate(() =>
    [document.documentElement, ...document.querySelectorAll('.row > *, .callout, td')]
      .filter((e) => e.checkVisibility() && (e.scrollWidth > e.clientWidth + 1 || (e.matches('.cause') && e.clientWidth < 250)))
      .map((e) => `${e.tagName}: ${e.textContent.slice(0, 60)}`),
  );
}
