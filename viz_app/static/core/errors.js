/** A failure that asking again would not mend, such as a file that is no photo. */
export class Refusal extends Error {}
