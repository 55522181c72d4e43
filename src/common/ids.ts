/** One character's id, or a list of them. */
export type Ids = number | ArrayLike<number>;
