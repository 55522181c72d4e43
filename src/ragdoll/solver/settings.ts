// In: a ragdoll's model and its world. Out: the uniform that shaders/ragdoll/solver/settings.wgsl declares.
import { Vec4Writer } from '../../bake/rig/vec4-writer.js';
import { MAX_BODIES, type RagdollModel } from '../model.js';
import { chainsOf } from './chains.js';
import type { MassProperties } from './mass-properties.js';

export const MAX_COLLIDING_PAIRS = (MAX_BODIES * (MAX_BODIES - 1)) / 2;

const COLLIDER_COUNT_AT = 5;
const BODIES_AT = 8;
const CHAINS_AT = BODIES_AT + MAX_BODIES * 4;
const PAIRS_AT = CHAINS_AT + MAX_BODIES * 4;
const GROUND_AT = PAIRS_AT + MAX_COLLIDING_PAIRS * 4;
/** Room for the largest `Ground` struct. */
const GROUND_WORDS = 12;

export class Settings {
  readonly words = new Uint32Array(GROUND_AT + GROUND_WORDS);

  constructor(model: RagdollModel, masses: MassProperties, gravity: readonly number[], friction: number) {
    const chains = chainsOf(model.bodies);
    const header = new Vec4Writer().floats([...gravity, friction, masses.size]);
    this.words.set(header.integers([0, chains.length, model.collidingPairs.length]).words);
    masses.bodies.forEach(({ mass, inertia, limbInertia }, body) => {
      const parent = Math.max(model.bodies[body].parent, 0);
      const { words } = new Vec4Writer().floats([mass, inertia, limbInertia]).integers([parent]);
      this.words.set(words, BODIES_AT + body * 4);
    });
    chains.forEach(({ first, last, junction, parentJunction }, index) =>
      this.words.set([first, last, junction, parentJunction], CHAINS_AT + index * 4),
    );
    model.collidingPairs.forEach(([a, b, distance], index) => {
      const share = distance / (model.bodies[a].radius + model.bodies[b].radius) || 0;
      this.words.set(new Vec4Writer().integers([a, b]).floats([share]).words, PAIRS_AT + index * 4);
    });
  }

  setColliderCount(count: number): void {
    this.words[COLLIDER_COUNT_AT] = count;
  }

  setGround(words: readonly number[]): void {
    this.words.set(words, GROUND_AT);
  }
}
