// The questions of viz_app/server/service.py and lab.py, with the same arguments, answers and refusals.

import { blobOf } from "../../core/bytes.js";
import { Refusal } from "../../core/errors.js";
import { CELLS, cellsOf } from "./cells.js";
import { openCaption, searchTree, selfAttention, whatIf } from "./experiments.js";
import { lineUp } from "./lineup.js";
import { readPhoto } from "./photos.js";
import { randomRegion } from "./random.js";
import { openTraceFile } from "./scenes.js";
import { wordsToFollow } from "./words.js";

/** @import { Trace } from "../../core/types.js" */
/** @import { Models } from "./models.js" */
/** @import { PhotoSource, Site } from "./types.js" */

/** The pixels of the last upload, until it has had a scene. */
let justUploaded = "";

/** @type {(what: string, value: number, least: number, most: number) => number} */
function wholeNumber(what, value, least, most) {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new Refusal(`${what} must be a whole number from ${least} to ${most}, not ${value}.`);
}

/** @type {(seed: number) => number} */
const checkedSeed = (seed) => wholeNumber("The seed", seed, 0, 2 ** 32 - 1);

/** @type {(trace: Trace, step: number) => number} */
const checkedStep = (trace, step) => wholeNumber("The step", step, 0, trace.words.length - 1);

/**
 * The painted region, and its control: a random one of the same size.
 * @type {(painted: boolean[], seed: number) => [name: string, region: boolean[]][]}
 */
function regions(painted, seed) {
  if (painted?.length !== CELLS)
    throw new Refusal(`The painted region must be a list of ${CELLS} booleans, row by row.`);
  return [
    ["after", painted],
    ["control", randomRegion(painted, checkedSeed(seed))],
  ];
}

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

  /** @type {(beam?: number | null) => number} */
  const checkedBeam = (beam) => wholeNumber("The beam width", beam ?? site.decoding.beam, 1, limits.maxBeam);

  /** @type {(names: string[], source: PhotoSource, hiding?: boolean) => Promise<Awaited<ReturnType<Models["open"]>>[]>} */
  async function openAll(names, source, hiding) {
    const opened = await Promise.all(names.map((name) => models.open(name, source, hiding)));
    await proceed();
    return opened;
  }

  /** @type {(name: string | null | undefined, source: PhotoSource, hiding?: boolean) => ReturnType<Models["open"]>} */
  const open = async (name, source, hiding) => (await openAll([name || defaultModel], source, hiding))[0];

  return {
    async upload({ file }) {
      const source = await readPhoto(file, file.name, sides, limits.maxBytes);
      justUploaded = source.pixels[sides[0]];
      return source;
    },

    open_trace: ({ text, name }) => openTraceFile(text, name, site),

    async scene({ source, beam }) {
      // An upload's first scene does not wait for models that are still to be downloaded. The viewer then asks again.
      const isFirst = justUploaded && justUploaded === source.pixels?.[sides[0]];
      const names = everyModel.filter((name) => !isFirst || name === defaultModel || models.isLoaded(name));
      const opened = await openAll(names, source);
      /** @type {Trace[][]} */
      const [own, shared] = [[], []];
      for (const [model, photo] of opened) own.push(await model.caption(photo, checkedBeam(beam)));
      const { text, words, truncated } = own.find(({ model }) => model.name === defaultModel) ?? own[0];
      for (const [place, [model, photo]] of opened.entries()) {
        const saysTheSame = !truncated && own[place].words.join(" ") === words.join(" ");
        shared.push(saysTheSame ? own[place] : await model.follow(photo, text, model.vocabulary.split(text)));
      }
      if (isFirst) justUploaded = "";
      return { name: own[0].image, own, shared, lineup: lineUp(own) };
    },

    async frame({ jpeg, model, beam = 1 }) {
      const { pixels } = await readPhoto(blobOf(jpeg), "camera", sides, limits.maxBytes, false);
      const [captioner, photo] = await open(model, { name: "camera", pixels });
      return captioner.caption(photo, checkedBeam(beam));
    },

    async follow({ source, sentence, model, seed = null }) {
      const opened = await openAll(model ? [model] : everyModel, source);
      const words = wordsToFollow(sentence ?? "", opened[0][0].vocabulary, limits);
      const traces = [];
      for (const [captioner, photo] of opened)
        traces.push(await captioner.follow(photo, sentence, words, seed === null ? null : checkedSeed(seed)));
      return traces;
    },

    async sharpen({ source, model, beam, sharpness }) {
      if (typeof sharpness !== "number" || !(sharpness >= 0 && sharpness <= limits.maxSharpness))
        throw new Refusal(`The sharpness must be a number from 0 to ${limits.maxSharpness}, not ${sharpness}.`);
      const [captioner, photo] = await open(model, source);
      return captioner.caption(photo, checkedBeam(beam), { sharpness });
    },

    async steer({ source, trace, step, painted, only, seed }) {
      const [captioner, photo] = await open(trace.model.name, source);
      const answers = [];
      for (const [name, region] of regions(painted, seed))
        answers.push([name, await captioner.steer(photo, trace, checkedStep(trace, step), cellsOf(region, only))]);
      return Object.fromEntries(answers);
    },

    async hide({ source, model, beam, painted, seed, only = false, part = null }) {
      const [captioner, photo] = await open(model, source, true);
      const answers = [];
      for (const [name, region] of regions(painted, seed).filter(([name]) => (part ?? name) === name)) {
        const hidden = cellsOf(region, !only);
        if (hidden.length === CELLS)
          throw new Refusal("The whole photo is hidden. Leave at least one cell to be seen.");
        if (answers.length) await proceed();
        answers.push([name, await captioner.caption(photo, checkedBeam(beam), { hidden })]);
      }
      return Object.fromEntries(answers);
    },

    open_caption: async ({ source, trace }) => openCaption(...(await open(trace.model.name, source)), trace),

    what_if: async ({ source, trace, step }) =>
      whatIf(...(await open(trace.model.name, source)), trace, checkedStep(trace, step)),

    beam_search: async ({ source, model, beam }) => searchTree(...(await open(model, source)), checkedBeam(beam)),

    async self_attention({ source, cell, model }) {
      const name = model || defaultModel;
      const encoder = site.models.find(({ info }) => info.name === name)?.info.encoder;
      if (encoder && !site.encoders[encoder].isTransformer)
        throw new Refusal(`The encoder ${encoder} is convolutional, and has no self-attention.`);
      const [, photo] = await open(name, source, true);
      return selfAttention(photo, wholeNumber("The cell", cell, 0, CELLS - 1));
    },
  };
}
