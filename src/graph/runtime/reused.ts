// An evaluation can run for every character in every frame, so it reuses its objects instead of allocating them.

/**
 * The initial value of a field that will hold fractions. V8 lays out a field by its first value, and after a whole
 * number it would have to migrate the objects and discard their compiled code. The value itself is never read.
 */
export const UNSET_DOUBLE = 0.5;

/** A list whose items are kept when it is emptied, and handed out again. */
export class ReusedList<Item> {
  /** Only the first `count` are in the list. */
  readonly items: Item[] = [];
  count = 0;

  constructor(private readonly create: () => Item) {}

  /** Appends an item with stale fields, for the caller to fill in. */
  add(): Item {
    if (this.count === this.items.length) this.items.push(this.create());
    return this.items[this.count++];
  }
}
