/** Hands out small integers, such as rows of a table, and reuses the ones that are given back. */
export class IndexPool {
  /** One more than the highest index that may be in use. 0 when none is. */
  end = 0;
  private free: number[] = [];

  take(): number {
    return this.free.pop() ?? this.end++;
  }

  giveBack(index: number): void {
    if (this.free.push(index) < this.end) return;
    this.free = [];
    this.end = 0;
  }
}
