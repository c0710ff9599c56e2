// Runs the examples of every page, each page in a folder of its own. A block with title="NAME" is written to
// that file, and run if it is a scenario that no command names. `sh` blocks run in order in one shell, and
// each line of a `text` block must appear in what the commands before it printed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import { launch, program, root, scratch } from './support.js';

const pages = ['README.md', ...fs.readdirSync(path.join(root, 'docs')).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith('.md'),
);
const read = (page) => fs.readFileSync(path.join(root, page), 'utf8');
const loosely = (text) => text.replace(/\b[\d.]+ m?s\b/g, 'TIME').replace(/\s+/g, ' ').trim();

function blocksOf(page) {
  return [...read(page).matchAll(/^```(\w*)([^\n]*)\n(.*?)^```$/gms)].map(([, language, options, text]) => ({
    language,
    file: options.match(/title="([^"]+)"/)?.[1],
    text,
  }));
}

/** The scripts/ commands build and test the checkout itself, so install.test.js and CI run those. */
function scriptOf(blocks) {
  const commands = blocks.filter((block) => block.language === 'sh' && !block.file).map((block) => block.text);
  const lines = blocks.map(({ language, file, text }, i) => {
    if (!file) return language === 'sh' ? text.replace(/^(sudo .*|meson .*|(scripts|\.ci)\/.*)$/gm, ':') : `echo '@@ ${i}'`;
    const unnamed = /^name:/m.test(text) && /^steps:/m.test(text) && !commands.some((command) => command.includes(file));
    return `mkdir -p "$(dirname '${file}')"; cp '.blocks/${i}' '${file}'; ${unnamed ? `orgsim run '${file}'` : ''}`;
  });
  return `exec 2>&1; trap 'kill $(jobs -p) 2>/dev/null || :; wait' EXIT\n${lines.join('\n')}`;
}

for (const page of pages) {
  test(page, async (t) => {
    const blocks = blocksOf(page);
    const folder = scratch(t, Object.fromEntries(blocks.map((block, i) => [`.blocks/${i}`, block.text])));
    for (const name of ['node_modules', 'examples']) fs.symlinkSync(path.join(root, name), path.join(folder, name));
    const env = { PATH: `${path.dirname(program)}:${process.env.PATH}`, XDG_STATE_HOME: folder, NO_COLOR: '1' };
    const { status, stdout } = await launch('bash', ['-e', '-c', scriptOf(blocks)], { cwd: folder, env }).done;
    assert.equal(status, 0, stdout);
    assert.doesNotMatch(stdout, /ERROR: \w+Sanitizer|runtime error:/);

    blocks.forEach(({ language, file, text }, i) => {
      if (file) return;
      assert.ok(['sh', 'text', 'json', 'xml', 'mermaid'].includes(language), `nothing runs this block:\n${text}`);
      if (language !== 'text') return;
      const printed = loosely(stdout.slice(0, stdout.indexOf(`@@ ${i}\n`)));
      for (const line of text.split('\n')) assert.ok(printed.includes(loosely(line)), `"${line}" is not in:\n${stdout}`);
    });
  });
}

test('every link between pages leads somewhere, and the README lists every page', () => {
  for (const page of pages) {
    for (const [, link] of read(page).matchAll(/\]\((?!https?:|#)([^)#\s]+)[^)]*\)/g)) {
      assert.ok(fs.existsSync(path.join(root, path.dirname(page), link)), `${page} links to ${link}`);
    }
    if (page !== 'README.md') assert.ok(read('README.md').includes(`(${page})`), `the README does not list ${page}`);
  }
});
