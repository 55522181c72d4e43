import { grown } from '../../common/grow.js';

/** A binary heap of integers in typed arrays, which gives back the one with the least key first. */
export class PriorityQueue {
  size = 0;
  private keys = new Float64Array(0);
  private items = new Int32Array(0);

  get leastKey(): number {
    return this.size > 0 ? this.keys[0] : Infinity;
  }

  push(item: number, key: number): void {
    if (this.size === this.keys.length) {
      this.keys = grown(this.keys, this.size + 1);
      this.items = grown(this.items, this.size + 1);
    }
    const { keys, items } = this;
    let at = this.size++;
    for (let parent = (at - 1) >> 1; at > 0 && keys[parent] > key; parent = (at - 1) >> 1) {
      keys[at] = keys[parent];
      items[at] = items[parent];
      at = parent;
    }
    keys[at] = key;
    items[at] = item;
  }

  pop(): number {
    const { keys, items } = this;
    const least = items[0];
    const size = --this.size;
    const key = keys[size];
    let at = 0;
    for (let child = 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size && keys[child + 1] < keys[child]) child++;
      if (keys[child] >= key) break;
      keys[at] = keys[child];
      items[at] = items[child];
      at = child;
    }
    keys[at] = key;
    items[at] = items[size];
    return least;
  }
}
