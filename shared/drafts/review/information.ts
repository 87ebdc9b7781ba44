// What every view of a review says alike. It imports nothing, so that a browser can have it too.

export const TOPIC_TITLES = { equivalence: "Equivalence", coverage: "Coverage", area: "Area" };

/** A draft that mends a fault is meant to differ from its base. Only a target can demand that it does not. */
export const isInformation = ({ differs, custom }: { differs?: true; custom?: true }): boolean =>
  differs === true && custom === true;
