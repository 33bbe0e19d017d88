// Where the diagram's cards and wires go, in units in which its text is 28 high.

/** In the order of the computation. */
export const STAGES = /** @type {const} */ ([
  "photo",
  "encoder",
  "vectors",
  "scores",
  "softmax",
  "context",
  "gate",
  "lstm",
  "word",
]);

/** @typedef {(typeof STAGES)[number]} Stage */
/** @typedef {[x: number, y: number]} Point */

/**
 * @typedef {object} Wire
 * @property {Point[]} points it ends in an arrow
 * @property {"query" | "key" | "value" | "accent"} [colour]
 * @property {"values" | "query" | "state" | "previous" | "context"} [label]
 * @property {Point} [at] the label's centre
 */

/**
 * @typedef {object} Plan
 * @property {number} width
 * @property {number} height
 * @property {Record<Stage, Box>} cards
 * @property {Wire[]} wires
 * @property {{text: string, from: number, to: number, y: number}[]} spans
 * @property {boolean} terse whether its wires have room only for short labels
 */

const [HEAD, FOOT, PADDING] = [50, 84, 10];

/** @type {(card: Box) => Box} */
export const bodyOf = ([x, y, width, height]) => [
  x + PADDING,
  y + HEAD,
  width - 2 * PADDING,
  height - HEAD - FOOT - PADDING,
];

/** @type {(card: Box) => Box} */
export const footOf = ([x, y, width, height]) => [x, y + height - FOOT, width, FOOT];

/**
 * The largest box of a shape that fits in another, at its centre.
 * @type {(box: Box, aspect: number) => Box}
 */
export function fitted([x, y, width, height], aspect) {
  const across = Math.min(width, height * aspect);
  return [x + (width - across) / 2, y + (height - across / aspect) / 2, across, across / aspect];
}

/** @type {(...xy: number[]) => Point[]} */
export const through = (...xy) =>
  xy.flatMap((x, index) => (index % 2 ? [] : [/** @type {Point} */ ([x, xy[index + 1]])]));

/**
 * One row. The values pass over it, and the loop returns under it.
 * @type {Plan}
 */
export const WIDE = {
  width: 1864,
  height: 512,
  terse: false,
  cards: {
    photo: [2, 54, 196, 352],
    encoder: [228, 54, 132, 352],
    vectors: [390, 54, 214, 352],
    scores: [634, 54, 212, 352],
    softmax: [876, 54, 286, 352],
    context: [1192, 54, 136, 352],
    gate: [1358, 54, 104, 352],
    lstm: [1492, 54, 120, 352],
    word: [1642, 54, 220, 352],
  },
  wires: [
    ...[198, 360, 846, 1162, 1328, 1462, 1612].map((x) => ({ points: through(x, 208, x + 30, 208) })),
    { points: through(604, 262, 634, 262), colour: "key" },
    { points: through(497, 54, 497, 18, 1260, 18, 1260, 54), colour: "value", label: "values", at: [880, 18] },
    { points: through(1410, 54, 1410, 18, 1752, 18, 1752, 54), label: "context", at: [1580, 18] },
    { points: through(1528, 406, 1528, 448, 1410, 448, 1410, 406), colour: "query", label: "state", at: [1470, 448] },
    { points: through(1440, 448, 740, 448, 740, 406), colour: "query", label: "query", at: [1076, 448] },
    {
      points: through(1840, 406, 1840, 448, 1576, 448, 1576, 406),
      colour: "accent",
      label: "previous",
      at: [1708, 448],
    },
  ],
  spans: [
    { text: "once for the photo", from: 2, to: 604, y: 494 },
    { text: "again for every word", from: 634, to: 1862, y: 494 },
  ],
};

/**
 * Two rows that fill a 4:3 projector. The lower one runs backwards, and the values pass round the outside.
 * @type {Plan}
 */
export const TWO_ROWS = {
  width: 1380,
  height: 756,
  terse: true,
  cards: {
    photo: [2, 50, 250, 296],
    encoder: [282, 50, 150, 296],
    vectors: [462, 50, 240, 296],
    scores: [732, 50, 280, 296],
    softmax: [1042, 50, 300, 296],
    context: [1142, 416, 200, 296],
    gate: [952, 416, 160, 296],
    lstm: [732, 416, 190, 296],
    word: [402, 416, 300, 296],
  },
  wires: [
    ...[252, 432, 1012].map((x) => ({ points: through(x, 176, x + 30, 176) })),
    ...[1142, 952, 732].map((x) => ({ points: through(x, 542, x - 30, 542) })),
    { points: through(1242, 346, 1242, 416) },
    { points: through(702, 216, 732, 216), colour: "key" },
    {
      points: through(582, 50, 582, 16, 1376, 16, 1376, 542, 1342, 542),
      colour: "value",
      label: "values",
      at: [980, 16],
    },
    { points: through(1032, 712, 1032, 738, 552, 738, 552, 712), label: "context", at: [830, 738] },
    { points: through(820, 416, 820, 381, 1110, 381, 1110, 416), colour: "query" },
    { points: through(820, 416, 820, 346), colour: "query", label: "query", at: [966, 381] },
    { points: through(450, 416, 450, 381, 770, 381, 770, 416), colour: "accent", label: "previous", at: [610, 381] },
  ],
  spans: [],
};

/**
 * Three rows that fit a phone's screen. The middle one runs backwards, so that the loop closes with no crossing.
 * @type {Plan}
 */
export const TALL = {
  width: 744,
  height: 1236,
  terse: true,
  cards: {
    photo: [2, 2, 270, 320],
    encoder: [302, 2, 160, 320],
    vectors: [492, 2, 250, 320],
    scores: [418, 392, 324, 350],
    softmax: [40, 392, 348, 350],
    context: [40, 824, 136, 320],
    gate: [206, 824, 110, 320],
    lstm: [346, 824, 126, 320],
    word: [502, 824, 240, 320],
  },
  wires: [
    ...[272, 462].map((x) => ({ points: through(x, 140, x + 30, 140) })),
    ...[176, 316, 472].map((x) => ({ points: through(x, 962, x + 30, 962) })),
    { points: through(418, 546, 388, 546) },
    { points: through(108, 742, 108, 824) },
    { points: through(680, 322, 680, 392), colour: "key" },
    { points: through(550, 322, 550, 357, 6, 357, 6, 962, 40, 962), colour: "value", label: "values", at: [280, 357] },
    { points: through(261, 1144, 261, 1216, 726, 1216, 726, 1144), label: "context", at: [440, 1216] },
    { points: through(396, 824, 396, 784, 261, 784, 261, 824), colour: "query", label: "state", at: [330, 784] },
    { points: through(396, 824, 396, 784, 700, 784, 700, 742), colour: "query", label: "query", at: [548, 784] },
    {
      points: through(690, 1144, 690, 1180, 390, 1180, 390, 1144),
      colour: "accent",
      label: "previous",
      at: [540, 1178],
    },
  ],
  spans: [],
};
