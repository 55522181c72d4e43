import { unknownName } from '../common/suggest.js';
import type { CrowdController } from '../control/crowd-controller.js';
import type { StagePlan } from '../gpu/stage.js';
import type { Modifier } from '../modifiers/index.js';

/** Per-character inputs of one modifier. */
export type ModifierHandle = Modifier;

/** A crowd's modifier stack on the CPU: checked against the skeleton, with its per-character inputs. */
export class CrowdModifiers {
  /** Undefined for an empty stack. */
  readonly plan: StagePlan | undefined;

  constructor(
    private readonly crowd: CrowdController,
    private readonly modifiers: readonly Modifier[],
  ) {}

  handle(name: string): ModifierHandle {
    const names = this.modifiers.map((modifier) => modifier.name);
    if (!names.includes(name))
      throw unknownName('modifier', 'modifier', name, `the crowd of ${this.crowd.character.name}`, names);
    return this.modifiers[names.indexOf(name)];
  }
}
