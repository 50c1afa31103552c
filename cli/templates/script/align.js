// Sets old lines beside new ones, and finds the words that changed.
/** @import { Line } from "page/types" */

/** Lines that share less of their text are not versions of each other. */
const LEAST_LIKENESS = 0.4;

/** @typedef {{ text: string, isChanged: boolean }} Piece */
/** @typedef {{ number: number, pieces: Piece[] }} Side */
/** @typedef {{ old?: Side, new?: Side }} Pair */
/** @typedef {[old: number, new: number]} Match */

/**
 * Every line once, in order. A line stands beside its new version, and only then are words marked.
 * @param {Line[]} oldLines
 * @param {Line[]} newLines
 * @returns {Pair[]}
 */
export function align(oldLines, newLines) {
  const oldWords = oldLines.map(([, text]) => wordsOf(text));
  const newWords = newLines.map(([, text]) => wordsOf(text));
  const matches = bestMatches(oldWords, newWords, likeness);
  /** @type {Pair[]} */
  const pairs = [];
  let oldNext = 0;
  let newNext = 0;
  for (const [oldAt, newAt] of matches) {
    pairs.push(...unrelated(oldLines.slice(oldNext, oldAt), newLines.slice(newNext, newAt)));
    const kept = bestMatches(oldWords[oldAt], newWords[newAt], (a, b) => (a === b ? a.length : 0));
    pairs.push({
      old: { number: oldLines[oldAt][0], pieces: marked(oldWords[oldAt], new Set(kept.map(([position]) => position))) },
      new: { number: newLines[newAt][0], pieces: marked(newWords[newAt], new Set(kept.map(([, position]) => position))) },
    });
    oldNext = oldAt + 1;
    newNext = newAt + 1;
  }
  return [...pairs, ...unrelated(oldLines.slice(oldNext), newLines.slice(newNext))];
}

/**
 * @param {string} text
 * @returns {string[]}
 */
function wordsOf(text) {
  return text.match(/[\p{L}\p{N}]+|\s+|./gu) ?? [];
}

/**
 * The share of two lines' characters that lie in common words, or 0 if that is small.
 * @param {string[]} first
 * @param {string[]} second
 */
function likeness(first, second) {
  const [own, others] = [first, second].map((words) => words.filter((word) => word.trim()));
  const size = own.join("").length + others.join("").length;
  let common = 0;
  for (const word of own) {
    const position = others.indexOf(word);
    if (position >= 0) common += 2 * others.splice(position, 1)[0].length;
  }
  return common >= LEAST_LIKENESS * size ? common / size : 0;
}

/**
 * Matches items of two lists without crossing, for the highest sum of scores.
 * @template Item
 * @param {Item[]} first
 * @param {Item[]} second
 * @param {(a: Item, b: Item) => number} score
 * @returns {Match[]}
 */
function bestMatches(first, second, score) {
  // best[i][j] is the highest sum for the items from i and from j on.
  const best = Array.from({ length: first.length + 1 }, () => new Float64Array(second.length + 1));
  for (let i = first.length - 1; i >= 0; i--) {
    for (let j = second.length - 1; j >= 0; j--) {
      best[i][j] = Math.max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + score(first[i], second[j]));
    }
  }
  /** @type {Match[]} */
  const matches = [];
  for (let i = 0, j = 0; i < first.length && j < second.length; ) {
    const gain = score(first[i], second[j]);
    if (gain > 0 && best[i][j] === best[i + 1][j + 1] + gain) matches.push([i++, j++]);
    else if (best[i][j] === best[i + 1][j]) i++;
    else j++;
  }
  return matches;
}

/**
 * Joins words into runs that changed and runs that did not. A space between changed words goes with them.
 * @param {string[]} words
 * @param {Set<number>} kept
 * @returns {Piece[]}
 */
function marked(words, kept) {
  /** @type {Piece[]} */
  const pieces = [];
  for (const [position, text] of words.entries()) {
    const last = pieces.at(-1);
    const isChanged = text.trim() ? !kept.has(position) : Boolean(last?.isChanged) && !kept.has(position + 1);
    if (last?.isChanged === isChanged) last.text += text;
    else pieces.push({ text, isChanged });
  }
  return pieces;
}

/**
 * @param {Line[]} oldLines
 * @param {Line[]} newLines
 * @returns {Pair[]}
 */
function unrelated(oldLines, newLines) {
  const length = Math.max(oldLines.length, newLines.length);
  return Array.from({ length }, (_, position) => ({ old: whole(oldLines.at(position)), new: whole(newLines.at(position)) }));
}

/**
 * @param {Line | undefined} line
 * @returns {Side | undefined}
 */
function whole(line) {
  return line && { number: line[0], pieces: [{ text: line[1], isChanged: false }] };
}
