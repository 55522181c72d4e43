import { cached } from '../common/cached.js';

/** Who follows or chases whom in a space, both ways, by member. */
export class Targets {
  readonly pursuersByTarget = new Map<number, Set<number>>();
  private readonly targetByPursuer = new Map<number, number>();

  /** @param target Undefined if the member has none. */
  set(pursuer: number, target: number | undefined): void {
    const { pursuersByTarget, targetByPursuer } = this;
    const old = targetByPursuer.size > 0 ? targetByPursuer.get(pursuer) : undefined;
    if (old === target) return;
    if (old !== undefined) {
      const others = pursuersByTarget.get(old) as Set<number>;
      others.delete(pursuer);
      if (others.size === 0) pursuersByTarget.delete(old);
      targetByPursuer.delete(pursuer);
    }
    if (target === undefined) return;
    targetByPursuer.set(pursuer, target);
    cached(pursuersByTarget, target, () => new Set()).add(pursuer);
  }
}
