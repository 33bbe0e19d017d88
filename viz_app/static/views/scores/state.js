export const SCORES_STATE = {
  kept: { finding: "" }, // the one that a link or a lesson points to
  perPhoto: {},
};
