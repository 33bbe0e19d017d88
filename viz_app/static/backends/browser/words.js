// Words and their numbers, by the rules of sat_model/vocab.py.

import { Refusal } from "../../core/errors.js";

/** @import { Limits } from "./types.js" */

/** @typedef {ReturnType<typeof createVocabulary>} Vocabulary */

export const [START, END, UNKNOWN] = [0, 1, 2];
export const END_WORD = "<end>";

// JavaScript's \b knows only ASCII.
const IN_A_WORD = String.raw`[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]`;
const [BEGINS, ENDS] = [`(?<!${IN_A_WORD})`, `(?!${IN_A_WORD})`];
const WORD = /\p{sc=Han}|[\p{L}\p{N}](?:[\u200c\u200d]*(?!\p{sc=Han})[\p{L}\p{M}\p{N}])*/gu;
const JOINER = /[\u200c\u200d]/g;
const INVISIBLE = /(?![\u200b-\u200d])\p{Cf}/gu;
const MARKERS = new RegExp(
  String.raw`</?(?:start|end|s|sos|bos|eos|pad)>|\[(?:start|end|cls|sep|pad)\]|${BEGINS}(?:start|end)seq${ENDS}`,
  "giu",
);
const SPELLED = new RegExp(
  String.raw`t-shirts?${ENDS}|\p{L}+n't${ENDS}|(?<=[\p{L}\p{N}])'s${ENDS}|${WORD.source}`,
  "gu",
);
const T_SHIRT = new RegExp(`${BEGINS}t[ -]*(?=shirts?${ENDS})`, "gu");
const DETACHED_ENDING = new RegExp(` (?='s${ENDS}(?!')|n't${ENDS})`, "gu");

/** @type {(text: string) => string[]} */
function spell(text) {
  const folded = text.replace(INVISIBLE, "").normalize("NFC").toLowerCase().replaceAll("i\u0307", "i");
  const plain = folded.replaceAll("’", "'");
  return plain.replace(DETACHED_ENDING, "").replace(T_SHIRT, "t-").match(SPELLED) ?? [];
}

/** @type {(words: string[]) => string} */
export const textOf = (words) =>
  words
    .filter((word) => word !== END_WORD)
    .join(" ")
    .replaceAll(" 's", "'s");

/** @param {{words: string[], small_words: string[]}} vocabulary */
export function createVocabulary({ words, small_words }) {
  const numbers = new Map(words.map((word, number) => [word, number]));
  /** @param {string} word */
  function pieces(word) {
    const parts = numbers.has(word) ? [word] : (word.replace(JOINER, " ").match(WORD) ?? []);
    return parts.every((part) => numbers.has(part)) ? parts : [word];
  }
  return {
    words,
    smallWords: small_words.flatMap((word) => numbers.get(word) ?? []),
    /** @type {(word: string) => number} */
    numberOf: (word) => numbers.get(word) ?? UNKNOWN,
    /** @type {(text: string) => string[]} */
    split: (text) => spell(text.replace(MARKERS, " ")).flatMap(pieces),
  };
}

/** @type {(sentence: string, vocabulary: Vocabulary, limits: Limits) => string[]} */
export function wordsToFollow(sentence, vocabulary, { maxSentence, maxWords, maxName }) {
  const [length, limit] = [[...sentence].length, maxSentence].map((count) => count.toLocaleString("en"));
  if ([...sentence].length > maxSentence)
    throw new Refusal(`The sentence has ${length} characters. The limit is ${limit}.`);
  const words = vocabulary.split(sentence);
  if (!words.length) throw new Refusal("The sentence is empty. Type at least one word.");
  if (words.length > maxWords)
    throw new Refusal(`The sentence has ${words.length} words. The most that can be followed is ${maxWords}.`);
  if (words.some((word) => [...word].length > maxName)) throw new Refusal(`One word may have ${maxName} characters.`);
  return words;
}
