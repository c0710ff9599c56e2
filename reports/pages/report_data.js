// What reports/html.c has put into the page: the results, and each scenario's journal and fates, which are packed.
import { entryOf, useKinds } from './entries.js';

/**
 * As in reports/results.h.
 * @typedef {{name: string, id: string, status: string, fates: Record<string, number>} & Record<string, any>} Scenario
 * @typedef {{id: string, text: string, level: string, verdict: string, why: string, fix: string, scenarios: string[]}} Requirement
 * @typedef {import('./entries.js').Entry} Entry
 */

/** @param {string} id */
const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? '');

/** @type {{scenarios: Scenario[], requirements?: Requirement[]} & Record<string, any>} */
export const results = embedded('results');
useKinds(embedded('kinds'));

/**
 * The word for how it ended, which says more than the three under which it is counted.
 * @param {Scenario} scenario
 */
export function statusOf({ status, known, notJudged, warning }) {
  if (status === 'skipped') return known ? 'known failure' : notJudged ? 'not judged' : status;
  return status === 'passed' && warning ? 'warning' : status;
}

/**
 * Which of an event's fields the gate looked for in what the consumer handed on, as lines of text.
 * @param {Scenario[]} scenarios
 */
export function judgedFields(scenarios) {
  const all = scenarios.flatMap(({ fields = {} }) => Object.entries(fields));
  const judged = new Set(all.filter(([, handedOn]) => handedOn).map(([path]) => path));
  const others = new Set(all.map(([path]) => path).filter((path) => !judged.has(path)));
  return [judged.size > 0 && `Fields judged: ${[...judged].join(', ')}.`, others.size > 0 && `Fields never found in what it hands on, and so not judged: ${[...others].join(', ')}.`];
}

/**
 * An address within the report.
 * @param {Scenario | undefined} scenario or nothing, for the first page
 * @param {Record<string, string | number | undefined>} [choices]
 */
export function addressOf(scenario, choices = {}) {
  const query = new URLSearchParams(Object.entries(choices).flatMap(([key, value]) => (value ? [[key, String(value)]] : [])));
  return `#${encodeURIComponent(scenario?.id ?? '')}${query.size ? `?${query}` : ''}`;
}

/** @param {Element} block */
function unpack(block) {
  const binary = atob(block.textContent ?? '');
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'))).text();
}

/**
 * @param {'journal' | 'events'} file
 * @param {Scenario} scenario
 * @returns {HTMLElement[]}
 */
const blocksOf = (file, scenario) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(`script[data-${file}="${results.scenarios.indexOf(scenario)}"]`)]);

/**
 * @param {Scenario} scenario
 * @returns {Promise<import('./fates.js').Outcome[]>}
 */
export const outcomesOf = async (scenario) => JSON.parse((await Promise.all(blocksOf('events', scenario).map(unpack))).join('') || '[]');

/**
 * A journal of which only the blocks that are asked for are unpacked.
 * @param {Scenario} scenario
 * @returns {import('./timeline.js').Journal & {length: number}}
 */
export function journalOf(scenario) {
  let length = 0;
  const blocks = blocksOf('journal', scenario).map((element) => {
    /** @type {Promise<string[]> | undefined} */
    let unpacked;
    const lines = () => (unpacked ??= unpack(element).then((text) => text.split('\n').filter(Boolean)));
    return { from: length, to: (length += Number(element.dataset.lines)), lines };
  });

  /**
   * @param {number} from
   * @param {number} to
   */
  async function slice(from, to) {
    const parts = blocks.filter((block) => block.from < to && from < block.to).map(async (block) => (await block.lines()).slice(Math.max(0, from - block.from), to - block.from));
    return (await Promise.all(parts)).flat().map(entryOf);
  }
  return {
    length,
    all: () => ({ length, slice }),
    async pick(seqs) {
      const [first] = await slice(0, 1);
      return (await Promise.all(seqs.map((seq) => slice(seq - first.seq, seq - first.seq + 1)))).flat();
    },
    async find(wanted, mayBe, signal) {
      /** @type {string[][]} */
      const parts = [];
      for (const [i, block] of blocks.entries()) {
        blocks[i + 1]?.lines();
        parts.push((await block.lines()).filter((line) => mayBe(line) && wanted(entryOf(line))));
        // Between blocks the page takes the reader's next key, which ends this search.
        if (i % 8 === 7) await new Promise((resolve) => setTimeout(resolve));
        if (signal.aborted) break;
      }
      const found = parts.flat();
      return { length: found.length, slice: (from, to) => found.slice(from, to).map(entryOf) };
    },
  };
}
