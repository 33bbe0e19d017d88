// The scores, explained.

/** @satisfies {Record<string, Term>} */
export const SCORE_TERMS = {
  bleu: {
    name: "BLEU",
    meaning:
      "How many of a caption’s runs of words also appear in captions that people wrote, from 0 to 100. BLEU-4 counts runs of up to four words. As in the paper, there is no penalty for being brief.",
  },
  meteor: {
    name: "METEOR",
    meaning:
      "How well a caption’s words match those that people wrote, allowing for synonyms and word endings. Higher is better.",
  },
  cider: {
    name: "CIDEr",
    meaning:
      "How well a caption agrees with those that people wrote, with rare and telling words counting most. Higher is better, and it can pass 100.",
  },
  gain: {
    name: "Difference",
    meaning:
      "The score with attention less the score without, photo by photo. Some photos are hard for both models, and this leaves that out, so a difference can be clear where the two scores’ intervals overlap.",
  },
  subjects: {
    name: "Names every subject",
    meaning:
      "How often the caption names all of a photo’s two or three subjects. The lists of subjects are model-labelled. Guessing is rewarded, so read it beside invented objects.",
  },
  ownHalf: {
    name: "Attention on its own half",
    meaning:
      "Two photos are put side by side. When the caption names one, this much of that word’s attention is on its half. Chance is 50%.",
  },
  invented: {
    name: "Invents an object",
    meaning:
      "The caption names one of 80 common kinds of object, and none of the captions that people wrote does. The object may be there all the same, unmentioned.",
  },
  doubled: {
    name: "Says a thing twice",
    meaning: "The caption says one thing twice running, as in “yellow and yellow” or “a couch and a sofa”.",
  },
  correctness: {
    name: "Correctness",
    meaning:
      "The share of attention that falls inside the box that people drew round an object, at the best word of the phrase that names it.",
  },
  pointing: {
    name: "Pointing",
    meaning:
      "How often the most attended cell for a phrase’s last word is inside the object’s box. For hard attention, that is the cell that it read.",
  },
  another: {
    name: "Another photo’s maps",
    meaning:
      "A control: the correctness of maps that were made for a different photo. It shows how much any map that moves about would score.",
  },
  region: {
    name: "Half region",
    meaning:
      "The share of the photo that holds half of the attention for a phrase. It is the size of the white outline, on average.",
  },
  deletion: {
    name: "The deletion test",
    meaning:
      "Cells are blocked for one word at a time, in the model’s own captions. If the map explains the word, blocking its peak should cost more than blocking cells at random.",
  },
  removal: {
    name: "Blocked and hidden",
    meaning:
      "A blocked object may not be attended to, but the encoder has already told other cells of it. A hidden object is kept from the encoder too. Each control does the same to a random region.",
  },
  interval: {
    name: "95% interval",
    meaning:
      "The small figures give the range in which a score falls when the test photos are drawn again at random. They do not cover the luck of the training seed.",
  },
  loss: {
    name: "Training loss",
    meaning:
      "How surprised the model is by each word of its training captions, in nats. Lower is better. The loss shown leaves out the penalty.",
  },
};
