// The symbols and scores that several views show. A view may declare more of its own.

/** @satisfies {Record<string, Term>} */
export const TERMS = {
  alpha: {
    name: "α, attention",
    meaning:
      "Before each word, the model shares out one unit of attention among the cells of a grid over the photo. α is each cell’s share, and the map draws it.",
  },
  uniform: {
    name: "× uniform",
    meaning:
      "The unit of the maps. 1 × uniform is what a cell gets when all get the same, which is 1/196 on a grid of 14 × 14. A cell at 10 × uniform has ten times its even share.",
  },
  half: {
    name: "The outline",
    meaning:
      "The white line goes round half of the attention, and always round its peak. The figure counts the fewest cells that hold that half: 50% of them if attention is even, and few if it is focused. The line is smoothed, so it takes in a little more. A nearly flat map has no line.",
  },
  summary: {
    name: "The summary picture",
    meaning:
      "It outlines the things that the caption names, up to six. A word counts as a noun unless it is on a list of small words, colours, numbers and common verbs and adjectives, or ends like one. A name of several words, such as “hot dog”, has the mean of their maps. Each line goes round half of that attention. A nearly flat map gets no line.",
  },
  edited: {
    name: "An edited model",
    meaning:
      "The model’s code has changed since these weights were trained, so it runs under other equations than those it learned with.",
  },
  beta: {
    name: "β, the gate",
    meaning:
      "How much of what the model saw is let through for this word, from 0 (nothing) to 1 (all). The model sets it before each word.",
  },
  share: {
    name: "On the image",
    meaning:
      "The share of this word’s attention that went to the image. The rest went to text. The map shows that part alone, rescaled, so a word with a small share barely looked.",
  },
  lambda: {
    name: "λ, lambda",
    meaning:
      "The weight, in training, of a penalty that asks every cell to get the same attention over a whole caption. Each value of λ is a separately trained model.",
  },
  entropy: {
    name: "Entropy",
    meaning:
      "How spread out a map is, in nats. It is 0 when one cell has all the attention, and largest when all have the same: 5.28 for 196 cells.",
  },
  kinds: {
    name: "None, soft and hard attention",
    meaning:
      "Three separately trained models. With none, every word reads the same average of all cells. Soft attention reads a blend of them, weighted by α. Hard attention reads one cell, and α gives each cell’s odds of being the one.",
  },
  probability: {
    name: "A word’s probability",
    meaning:
      "How likely the model finds each next word, given the photo and the words so far. The caption’s word is not always the likeliest, because the search ranks whole sentences. <end> finishes the caption. <unk> stands for every word outside the vocabulary, and the search never picks it.",
  },
  beam: {
    name: "Beam width",
    meaning:
      "How many unfinished captions the search keeps at each word. With 1 it always takes the likeliest next word.",
  },
  floor: {
    name: "Penalty over its floor",
    meaning:
      "A dozen words cannot give 196 cells one unit of attention each, so part of the penalty can never be removed. That part is the floor. What is left is 0 when the coverage is even.",
  },
  scale: {
    name: "Shared scale",
    meaning:
      "On the shared scale, a colour means the same amount of attention for every word and model. Per word, each map is stretched to its own peak, so even a flat map looks focused.",
  },
  context: {
    name: "ẑ, the context",
    meaning:
      "What the decoder is told of the photo for this word. Each cell i has a vector of features, a. Soft attention adds them up, weighted by α. Hard attention takes that of one cell, s. The gate β then scales the result.",
  },
  distance: {
    name: "Distance",
    meaning: "The total variation between two distributions: 0 when they are the same, and 1 when they do not overlap.",
  },
};
