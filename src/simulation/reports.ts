/** While this many reports are on their way, the GPU is behind, and a step asks for no more rows. */
const MAX_PENDING = 3;

/** Receives a simulation's reports in the order in which they were asked for. */
export class Reports {
  /** Resolves once every report so far has been received, or lost with its device. */
  received: Promise<void> = Promise.resolve();
  private pending = 0;

  get isBehind(): boolean {
    return this.pending >= MAX_PENDING;
  }

  add<Report>(arrival: Promise<Report>, receive: (report: Report) => void): void {
    // A report that is lost with its device is replaced by the next one.
    const report = arrival.catch(() => undefined);
    this.pending++;
    this.received = Promise.all([report, this.received.catch(() => undefined)]).then(([arrived]) => {
      this.pending--;
      if (arrived) receive(arrived);
    });
  }
}
