// Limp limbs in snapshots: a value for each body at which a limb can begin, by its joint's name. A flinch is not saved.
import type { SavedValue, SavedValues } from '../../common/saved-values.js';
import type { RagdollBody } from '../model.js';
import { hasBody } from './chains.js';
import type { Reactions } from './reactions.js';

export class SavedLimbs implements SavedValues {
  constructor(
    private readonly reactions: Reactions,
    private readonly bodies: readonly RagdollBody[],
  ) {}

  isInUse(): boolean {
    return this.reactions.count > 0;
  }

  values(): SavedValue[] {
    const { reactions } = this;
    const values = this.bodies.map(({ name, parent }, body): SavedValue => ({
      kind: 'modifier',
      name: `ragdoll limb ${name}`,
      fields: ['isLimp'],
      read(slot, out, at) {
        const limp = reactions.limpBodiesOf(slot);
        out[at] = 1;
        return hasBody(limp, body) && !hasBody(limp, parent);
      },
      write(slot, [isLimp]) {
        if (isLimp) reactions.restoreLimp(slot, body);
      },
    }));
    return values.slice(1);
  }

  clear(slot: number): void {
    this.reactions.forget(slot);
  }

  version1Table(): undefined {
    return undefined;
  }
}
