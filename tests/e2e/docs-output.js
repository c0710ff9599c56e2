// Compares the output that a page shows with what its commands printed, and renews it. `…` marks a cut: within a
// line it stands for any text, and as a line of its own for any lines.
const CUT = '…';

const linesOf = (text) => text.trimEnd().split('\n').map((line) => line.trimEnd());
const isCut = (line) => line.trim() === CUT;
const timeless = (line) => line.replace(/\b[\d.]+ m?s\b/g, 'TIME');
const escape = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const patternOf = (line) => (isCut(line) ? '(?:.*\\n)+' : `${timeless(line).split(CUT).map(escape).join('.+')}\\n`);
const fits = (shown, printed) => new RegExp(`^${shown.map(patternOf).join('')}$`).test(`${printed.map(timeless).join('\n')}\n`);

/** Whether `shown` is all of `printed` but for its cuts. Nothing but cuts shows nothing. */
export const shows = (shown, printed) => /[^\s…]/.test(shown) && fits(linesOf(shown), linesOf(printed));

/** How likely it is that `printed` is what has become of the line `shown`, from 0 to 2. */
function likeness(shown, printed) {
  if (isCut(shown)) return 0;
  if (fits([shown], [printed])) return 2;
  const [before, after] = [shown, printed].map((line) => new Set(line.match(/\w+/g)));
  const share = before.size && [...before].filter((word) => after.has(word)).length / before.size;
  return share >= 0.5 ? share : 0;
}

/** The pairs of line numbers, in order, with the greatest likeness in all. */
function align(shown, printed) {
  const none = { score: 0, pairs: [] };
  let above = printed.map(() => none);
  shown.forEach((line, i) => {
    const row = [];
    printed.forEach((candidate, j) => {
      const { score, pairs } = above[j - 1] ?? none;
      const paired = { score: score + likeness(line, candidate), pairs: [...pairs, [i, j]] };
      row.push([row[j - 1] ?? none, above[j], paired].reduce((best, next) => (next.score > best.score ? next : best)));
    });
    above = row;
  });
  return above.at(-1).pairs;
}

/** The line `printed`, cut between the same few characters as the line `shown` is. */
function cutLike(shown, printed) {
  const parts = shown.split(CUT);
  return parts.slice(1).reduce((line, after, i) => {
    const start = i === 0 && parts[0].length <= 8 ? '^' : '';
    const pattern = new RegExp(`(?<=${start}${escape(parts[i].slice(-8))}).+?(?=${after ? escape(after.slice(0, 8)) : '$'})`);
    return line.replace(pattern, CUT);
  }, printed);
}

/** `printed`, cut where `shown` is cut. */
export function renewed(shownText, printedText) {
  const [shown, printed] = [linesOf(shownText), linesOf(printedText)];
  const lines = [];
  let [from, start] = [0, 0];
  for (const [i, j] of [...align(shown, printed), [shown.length, printed.length]]) {
    const cut = shown.slice(from, i).find(isCut);
    lines.push(...(cut && j > start ? [cut] : printed.slice(start, j)));
    if (j < printed.length) lines.push(fits([shown[i]], [printed[j]]) ? shown[i] : cutLike(shown[i], printed[j]));
    [from, start] = [i + 1, j + 1];
  }
  return `${lines.join('\n')}\n`;
}
