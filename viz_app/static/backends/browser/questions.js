// The server's questions, with the same arguments and answers. Only the viewer asks, and it has checked the numbers.

import { blobOf } from "../../core/bytes.js";
import { Refusal } from "../../core/errors.js";
import { cellsOf } from "./cells.js";
import { openCaption, searchTree, selfAttention, whatIf } from "./experiments.js";
import { lineUp } from "./lineup.js";
import { readPhoto } from "./photos.js";
import { randomRegion } from "./random.js";
import { wordsToFollow } from "./words.js";

/** @import { Models } from "./models.js" */
/** @import { PhotoSource, Site } from "./types.js" */

/**
 * @param {Site} site
 * @param {Models} models
 * @param {() => Promise<void>} proceed throws if the question has been withdrawn
 * @returns {Record<string, (values: any) => unknown>}
 */
export function createQuestions(site, models, proceed) {
  const { defaultModel, limits } = site;
  const everyModel = site.models.map(({ info }) => info.name);
  const sides = Object.values(site.encoders).map(({ side }) => side);

  /** @type {(names: string[], source: PhotoSource, hiding?: boolean) => Promise<Awaited<ReturnType<Models["open"]>>[]>} */
  async function openAll(names, source, hiding) {
    const opened = await Promise.all(names.map((name) => models.open(name, source, hiding)));
    await proceed();
    return opened;
  }

  /** @type {(name: string, source: PhotoSource, hiding?: boolean) => ReturnType<Models["open"]>} */
  const open = async (name, source, hiding) => (await openAll([name], source, hiding))[0];

  return {
    upload: ({ file }) => readPhoto(file, file.name, sides, limits.maxBytes),

    async scene({ source, beam = site.decoding.beam, model: alone }) {
      const opened = await openAll(everyModel.includes(alone) ? [alone] : everyModel, source);
      /** @type {Trace[][]} */
      const [own, shared] = [[], []];
      for (const [model, photo] of opened) own.push(await model.caption(photo, beam));
      const { text, words, truncated } = own.find(({ model }) => model.name === defaultModel) ?? own[0];
      for (const [place, [model, photo]] of opened.entries()) {
        const saysTheSame = !truncated && own[place].words.join(" ") === words.join(" ");
        shared.push(saysTheSame ? own[place] : await model.follow(photo, text, model.vocabulary.split(text)));
      }
      return { name: own[0].image, own, shared, lineup: lineUp(own) };
    },

    async frame({ jpeg, model, beam }) {
      const { pixels } = await readPhoto(blobOf(jpeg), "camera", sides, limits.maxBytes, false);
      const [captioner, photo] = await open(model, { name: "camera", pixels });
      return captioner.caption(photo, beam);
    },

    async follow({ source, sentence, model, seed = null }) {
      const opened = await openAll(model ? [model] : everyModel, source);
      const words = wordsToFollow(sentence, opened[0][0].vocabulary, limits);
      const traces = [];
      for (const [captioner, photo] of opened) traces.push(await captioner.follow(photo, sentence, words, seed));
      return traces;
    },

    async sharpen({ source, model, beam, sharpness }) {
      const [captioner, photo] = await open(model, source);
      return captioner.caption(photo, beam, { sharpness });
    },

    async steer({ source, trace, step, painted, only, seed }) {
      const [captioner, photo] = await open(trace.model.name, source);
      return {
        after: await captioner.steer(photo, trace, step, cellsOf(painted, only)),
        control: await captioner.steer(photo, trace, step, cellsOf(randomRegion(painted, seed), only)),
      };
    },

    async hide({ source, model, beam, painted, seed, only, part }) {
      const [captioner, photo] = await open(model, source, true);
      const hidden = cellsOf(part === "control" ? randomRegion(painted, seed) : painted, !only);
      /** @type {Record<string, Trace>} */
      const answer = { [part]: await captioner.caption(photo, beam, { hidden }) };
      // An example's caption came from Python's encoder, so rounding alone could make a word differ from it.
      if (part === "after" && "example" in source)
        answer.before = await captioner.caption({ ...photo, features: photo.encodeAfresh }, beam);
      return answer;
    },

    open_caption: async ({ source, trace }) => openCaption(...(await open(trace.model.name, source)), trace),

    what_if: async ({ source, trace, step }) => whatIf(...(await open(trace.model.name, source)), trace, step),

    beam_search: async ({ source, model, beam }) => searchTree(...(await open(model, source)), beam),

    async self_attention({ source, cell, model }) {
      const [{ info }, photo] = await open(model, source, true);
      if (!site.encoders[info.encoder].isTransformer)
        throw new Refusal(`The encoder ${info.encoder} is convolutional, and has no self-attention.`);
      return selfAttention(photo, cell);
    },
  };
}
