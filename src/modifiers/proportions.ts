import { defineBuiltIn, type Modifier, type ModifierOptions } from './stack/define-modifier.js';

export interface ProportionsOptions extends ModifierOptions {
  /**
   * Bones that change length together, each named by the joint that it starts at. A group's name is an input, so it
   * is letters, digits and underscores. Default, for a humanoid: legs, arms, spine, neck and shoulders.
   */
  groups?: Readonly<Record<string, readonly string[]>>;
  /** The lowest of these joints keeps its height. Default: a humanoid's feet and toes, or else none. */
  feet?: readonly string[];
}

const define = /* @__PURE__ */ defineBuiltIn<ProportionsOptions>({
  kind: 'proportions',
  options: ['groups', 'feet'],
  load: () => import('./proportions-setup.js'),
});

/**
 * Gives each character its own bone lengths, on the clips that all share. Each group is an input: a factor from 0 to
 * 10, which starts at 1. The hips rise or sink so that the feet stay on the ground, and the culling bounds grow as
 * needed. Put it before IK, foot placement and springs. `lod` is false by default.
 *
 * @example
 * const crowd = await engine.createCrowd({ character, modifiers: [proportions()] });
 * crowd.modifier('proportions').set(id, 'legs', 1.15);
 */
export function proportions(options: ProportionsOptions = {}): Modifier {
  return define({ lod: false, ...options });
}
