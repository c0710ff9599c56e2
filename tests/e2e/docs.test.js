// Runs the examples of every page, each page in a folder of its own, as CONTRIBUTING.md describes.
// With RENEW_DOCS=1 it rewrites the `text` blocks that differ from what was printed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import yaml from 'js-yaml';

import { renewed, shows } from './docs-output.js';
import { launch, orgsim, program, root, scratch } from './support.js';

const pagesIn = (folder) =>
  fs.readdirSync(path.join(root, folder)).filter((name) => name.endsWith('.md')).map((name) => `${folder}/${name}`);
const manual = ['docs', 'docs/guides', 'docs/reference'].flatMap(pagesIn);
const pages = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...manual];
const read = (page) => fs.readFileSync(path.join(root, page), 'utf8');
const BLOCK = /^```(\w*)([^\n]*)\n(.*?)^```$/gms;

/** Each block, with the `script` that runs it if there is one. */
function blocksOf(page) {
  const blocks = [...read(page).matchAll(BLOCK)].map(([, language, options, text]) => ({
    language,
    file: options.match(/title="([^"]+)"/)?.[1],
    status: options.match(/status=(\d)/)?.[1],
    text,
  }));
  const commands = blocks.filter((block) => block.language === 'sh' && !block.file);
  for (const block of commands) {
    // These commands build and test the checkout itself, so install.test.js and CI run them.
    block.script = block.text.replace(/^(sudo .*|meson .*|(scripts|\.ci)\/.*)$/gm, '').trim();
    if (block.status) block.script += ` && status=0 || status=$?; [ $status = ${block.status} ]`;
  }
  for (const block of blocks.filter(({ file, text }) => file && /^steps:/m.test(text) && /\bexpect:/.test(text))) {
    const names = [block.file, path.dirname(block.file)].filter((name) => name !== '.');
    if (!commands.some(({ text }) => names.some((name) => text.includes(name)))) block.script = `orgsim run '${block.file}'`;
  }
  return blocks;
}

/** Runs the blocks in one shell, and gives what each of them printed. */
async function run(t, blocks) {
  const folder = scratch(t, Object.fromEntries(blocks.map((block, i) => [`.blocks/${i}`, block.text])));
  for (const name of ['node_modules', 'examples']) fs.symlinkSync(path.join(root, name), path.join(folder, name));
  const script = blocks.flatMap(({ file, script = '' }, i) => [
    file ? `mkdir -p "$(dirname '${file}')"; cp '.blocks/${i}' '${file}'` : '',
    script,
    String.raw`printf '\0'`,
  ]);
  const start = `exec 2>&1; trap 'kill $(jobs -p) 2>/dev/null || :; wait' EXIT`;
  const env = { PATH: `${path.dirname(program)}:${process.env.PATH}`, XDG_STATE_HOME: folder, NO_COLOR: '1' };
  const { status, stdout } = await launch('bash', ['-e', '-c', [start, ...script].join('\n')], { cwd: folder, env }).done;
  assert.equal(status, 0, stdout);
  assert.doesNotMatch(stdout, /ERROR: \w+Sanitizer|runtime error:/);
  return stdout.split('\0');
}

for (const page of pages.filter((name) => blocksOf(name).some((block) => block.script))) {
  test(page, async (t) => {
    const blocks = blocksOf(page);
    const outputs = await run(t, blocks);
    const stale = new Map();
    blocks.forEach(({ language, file, text }, i) => {
      if (file || language !== 'text') return;
      const printed = outputs[blocks.findLastIndex((block, j) => j < i && block.script)];
      if (!shows(text, printed)) stale.set(i, renewed(text, printed));
    });

    if (process.env.RENEW_DOCS && stale.size) {
      let i = -1;
      const renew = (block) => (stale.has(++i) ? `\`\`\`text\n${stale.get(i)}\`\`\`` : block);
      fs.writeFileSync(path.join(root, page), read(page).replace(BLOCK, renew));
      return t.diagnostic(`renewed ${stale.size} in ${page}`);
    }
    for (const [i, text] of stale) assert.fail(`The page shows\n${blocks[i].text}and scripts/test --renew would write\n${text}`);
  });
}

test('every block is run, is output of one that is run, or is well-formed data', () => {
  for (const page of pages) {
    blocksOf(page).forEach(({ language, file, text }, i, blocks) => {
      const where = `${page}:\n${text}`;
      if (language === 'json') assert.doesNotThrow(() => JSON.parse(text), where);
      if (language === 'yaml') assert.doesNotThrow(() => yaml.load(text), where);
      if (file) return;
      assert.ok(['sh', 'text', 'json', 'xml', 'mermaid'].includes(language), `nothing runs this block of ${where}`);
      if (language === 'text') assert.ok(blocks.slice(0, i).some((block) => block.script), `nothing prints this block of ${where}`);
    });
  }
});

test("each scheduler in the sender's table is accepted", async (t) => {
  const schedulers = [...read('docs/reference/sender.md').matchAll(/^\| `(\{.*\})` \|/gm)].map(([, scheduler]) => scheduler);
  assert.ok(schedulers.length > 0);
  const channels = schedulers.map((scheduler, i) => `{name: c${i}, channelName: /u/notes, operation: polling, scheduler: ${scheduler}}`);
  const { status, stderr } = await orgsim(['check', 'send.yaml'], { cwd: scratch(t, { 'send.yaml': `sender: [${channels}]` }) });
  assert.equal(status, 0, stderr);
});

test('output is shown whole or with its cuts marked, and renewing keeps the cuts', () => {
  const printed = 'one apple\ntwo ripe pears\nthree plums\n4 passed in 12 ms\n';
  for (const shown of [printed, '…\ntwo…\n…\n', 'one apple\n…\n4 passed in 0.3 s\n']) assert.ok(shows(shown, printed), shown);
  for (const shown of ['two ripe pears\n', '…\nripe pears\n…\n', '…\nthree plums\n…\none apple\n…\n', '…\n', `${printed}…\n`]) {
    assert.ok(!shows(shown, printed), shown);
  }
  assert.equal(renewed('…\ntwo green pears\n…\n3 passed in 9 ms\n', printed), '…\ntwo ripe pears\n…\n4 passed in 12 ms\n');
  assert.equal(renewed('  …/a.yaml:3: lost\n', '  /home/a.yaml:5: lost\n'), '  …/a.yaml:5: lost\n');
  assert.equal(renewed('one…\n', printed), printed.replace('one apple', 'one…'));
});

/** The files that a page links to, each with the heading that the link names, if any. */
const linksOf = (page) =>
  [...read(page).replace(BLOCK, '').matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g)].map(([, link, anchor]) => ({
    file: link ? path.join(path.dirname(page), link) : page,
    anchor,
  }));

/** The anchors that GitHub gives to a page's headings. */
const anchorsOf = (page) =>
  [...read(page).replace(BLOCK, '').matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading.toLowerCase().replace(/[^\w -]/g, '').replaceAll(' ', '-'));

test('every link leads to a file, and to a heading that it has', () => {
  const leadsSomewhere = ({ file, anchor }) => fs.existsSync(path.join(root, file)) && (!anchor || anchorsOf(file).includes(anchor));
  const broken = pages.flatMap((page) => linksOf(page).filter((link) => !leadsSomewhere(link)).map((link) => ({ page, ...link })));
  assert.deepEqual(broken, []);
});

test('the index lists every page', () => {
  const listed = ['docs/README.md', ...linksOf('docs/README.md').map(({ file }) => file)];
  assert.deepEqual(manual.filter((page) => !listed.includes(page)), []);
});

test('every source file that a page names exists', () => {
  const SOURCE = /`((?:base|bench|cli|conformance|examples|fixtures|reports|scripts|sender|sim|tests|tracer|wire)\/[\w./-]*)`/g;
  const named = pages.flatMap((page) => [...read(page).matchAll(SOURCE)].map(([, file]) => file));
  assert.deepEqual(named.filter((file) => !fs.existsSync(path.join(root, file))), []);
});

test('every page that the code names exists', async () => {
  const { stdout } = await launch('git', ['grep', '--no-index', '--exclude-standard', '-ohE', 'docs/[a-z/-]+\\.md'], { cwd: root }).done;
  assert.deepEqual(stdout.trim().split('\n').filter((page) => !manual.includes(page)), []);
});
