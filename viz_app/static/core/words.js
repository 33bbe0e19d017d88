// A caption's words by their meaning: which name a thing, and which is the same word in another caption.

import NOT_THINGS from "./not-things.json" with { type: "json" };

const OTHER_WORDS = new Set(NOT_THINGS.words);
const NOUNS = new Set(NOT_THINGS.nouns);
const COMPOUNDS = new Set(NOT_THINGS.compounds);

/**
 * Another model's words may have capitals, spaces and punctuation.
 * @type {(word: string) => string}
 */
const bare = (word) => word.toLowerCase().replace(/^[\s"“(▁]+|[\s"”).,;:!?]+$/g, "");

/**
 * Whether a word is a noun, as far as a list of the usual other words and endings can tell.
 * @param {string} word
 */
export function isThing(word) {
  const plain = bare(word);
  return /^\p{L}/u.test(plain) && !OTHER_WORDS.has(plain) && (NOUNS.has(plain) || !/...(ing|ed|ly)$/.test(plain));
}

/**
 * The steps of each thing's whole name: a run of nouns, with the listed compounds ("hot dog") and any "of" between
 * two of them ("cup of coffee"). Punctuation ends a name, and so does a noun that is `apart` from the next.
 * @type {(trace: Pick<Trace, "words" | "unknown">, apart: (step: number) => boolean) => number[][]}
 */
export function namesIn({ words, unknown }, apart) {
  /** @type {(step: number) => boolean} */
  const leadsOn = (step) => step >= 0 && step + 1 < words.length && !/\p{P}\s*$/u.test(words[step]);
  /** @type {(step: number) => boolean} */
  const startsCompound = (step) =>
    leadsOn(step) && COMPOUNDS.has(`${bare(words[step])} ${bare(words[step + 1]).replace(/s$/, "")}`);
  const nouns = words.map(
    (word, step) => !unknown?.[step] && (isThing(word) || startsCompound(step) || startsCompound(step - 1)),
  );
  /** @type {number[][]} */
  const names = [];
  for (const [step, word] of words.entries()) {
    const continues = names.at(-1)?.at(-1) === step - 1 && leadsOn(step - 1);
    const parted = continues && isThing(word) && isThing(words[step - 1]) && apart(step - 1);
    if (continues && !parted && (nouns[step] || (bare(word) === "of" && nouns[step + 1]))) names.at(-1)?.push(step);
    else if (nouns[step]) names.push([step]);
  }
  return names;
}

/** @type {Record<string, string>} */
const PLURALS = { man: "men", woman: "women", person: "people", child: "children", knife: "knives", mouse: "mice" };

/** @type {(one: string, many: string) => boolean} */
const isPluralOf = (one, many) =>
  isThing(one) && [`${one}s`, `${one}es`, one.replace(/y$/, "ies"), PLURALS[one]].includes(many);

/**
 * "Cat", "cat." and "cats" are one word.
 * @type {(first: string, second: string) => boolean}
 */
export function isSameWord(first, second) {
  const [a, b] = [bare(first), bare(second)];
  return a === b || isPluralOf(a, b) || isPluralOf(b, a);
}

/**
 * The caption's first noun, or its first word. At "a", every cell gives the same answer, so there is little to see.
 * @type {(trace: Pick<Trace, "words">) => number}
 */
export const subjectStep = ({ words }) => Math.max(0, words.findIndex(isThing));

/** @type {(words: string[], word: string) => number[]} */
function stepsOf(words, word) {
  const alike = [...words.keys()].filter((step) => isSameWord(words[step], word));
  const exact = alike.filter((step) => bare(words[step]) === bare(word));
  return exact.length ? exact : alike;
}

/**
 * Where a word of one caption is in another: the second "a" stays the second. Failing that, the first noun.
 * @type {(from: Pick<Trace, "words">, step: number, to: Pick<Trace, "words">) => number}
 */
export function sameWord(from, step, to) {
  const chosen = Math.min(step, from.words.length - 1);
  const [before, after] = [from, to].map(({ words }) => stepsOf(words, from.words[chosen]));
  return after[before.indexOf(chosen)] ?? after.at(-1) ?? subjectStep(to);
}

/**
 * The step of a typed word or phrase, such as "the cats.", or -1. A phrase stands for its nouns, the last one first.
 * @type {(trace: Pick<Trace, "words">, text: string) => number}
 */
export function findWord({ words }, text) {
  const typed = text.split(/\s+/).filter(bare);
  const wanted = typed.some(isThing) ? typed.filter(isThing) : typed;
  return wanted.reverse().flatMap((word) => stepsOf(words, word))[0] ?? -1;
}
