import own from '../../../shaders/modifiers/springs/spring-bones.wgsl?raw';
import colliding from '../../../shaders/modifiers/springs/spring-colliders.wgsl?raw';
import { statureOf } from '../../assets/stature.js';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { checkChoice, checkInteger, checkNumber, checkOptions } from '../../common/check.js';
import { readVector } from '../../common/vectors.js';
import { defineModifier, type ModifierOptions, type StructValues } from '../stack/define-modifier.js';
import { findRuns, STYLE_OPTIONS, type SpringChainOptions, type SpringStyle } from './spring-chains.js';
import { layOut, type SpringCollider } from './spring-layout.js';

export interface SpringBonesOptions extends ModifierOptions, SpringStyle {
  /** A name is short for `{ root: name }`. */
  chains: readonly (string | SpringChainOptions)[];
  colliders?: readonly SpringCollider[];
  /** 'animated' pulls toward the incoming pose. 'vrm' pulls toward rest, as VRM does. Default 'animated'. */
  mode?: 'animated' | 'vrm';
  /** World space: the air's velocity, which acts through `damping`. `configure` changes it. Default none. */
  wind?: ArrayLike<number>;
  /** How much the wind rises and falls, from 0 to 1, differently for each character. Default 0. */
  gusts?: number;
  /**
   * The model-space length that counts as a metre for forces. Default: the skeleton's size over 1.7, so that a preset
   * suits a model in any units; 1 in mode 'vrm'.
   */
  unit?: number;
  /** The maximum number of steps of 1/60 s in one pose. Time beyond that is dropped. Default 6. */
  maxSteps?: number;
  /** Model space: a move of more than this in 1/60 s counts as a teleport. Default: twice the character's size. */
  teleportDistance?: number;
}

/** In metres: the size of the character that the numbers are tuned for. */
const REFERENCE_SIZE = 1.7;
const MAX_WIND = 1e6;

/**
 * Swings hair, tails, capes and straps behind the body's motion. It steps 60 times a second whatever the frame rate,
 * and restarts on a spawn or a teleport. `configure({ wind, gusts })` changes the crowd's wind, and the input
 * 'wind' adds a character's own. Only rotations change.
 *
 * @example
 * springBones({
 *   chains: [{ root: 'Ponytail', preset: 'ponytail' }],
 *   colliders: [{ shape: 'sphere', joint: 'Head', offset: [0, 0.1, 0], radius: 0.11 }],
 * });
 */
export const springBones = /* @__PURE__ */ defineModifier<
  SpringBonesOptions,
  WithVectors<SpringBonesOptions>
>({
  kind: 'springBones',
  options: /* @__PURE__ */ [
    STYLE_OPTIONS,
    ['chains', 'colliders', 'mode', 'wind', 'gusts', 'unit', 'maxSteps', 'teleportDistance'] as const,
  ].flat(),
  setup(options, rig) {
    const { colliders = [], wind, gusts, maxSteps = 6 } = options;
    const isVrm =
      checkChoice(rig.operation, 'mode', options.mode ?? 'animated', ['animated', 'vrm']) === 'vrm';
    const { size } = statureOf(rig.skeleton);
    const unit = rig.number('unit', options.unit ?? (isVrm ? 1 : size / REFERENCE_SIZE), 0, 1e9);
    const { teleportDistance = 2 * Math.max(size, REFERENCE_SIZE * unit) } = options;
    const runs = findRuns(rig, options, unit);
    const { lists, state } = layOut(rig, runs, colliders);
    return {
      wgsl: [own, colliding],
      writes: lists.Link.map(({ joint }) => joint),
      settings: {
        ...windSettings({ wind, gusts }, rig.operation),
        maxSteps: checkInteger(rig.operation, 'maxSteps', maxSteps, 1, 64),
        teleportDistance: rig.number('teleportDistance', teleportDistance, 0, 1e12),
      },
      rotationOnly: true,
      lists,
      state,
      constants: {
        isVrm,
        hasColliders: lists.Collider.length > 0,
        hasCenters: runs.some(({ center }) => center >= 0),
        hasLimits: lists.Link.some(({ minCosine }) => minCosine > 0),
      },
      checkInput: (_, values, operation) => checkWind(values, operation),
      configure: windSettings,
    };
  },
});

function windSettings(changes: Pick<SpringBonesOptions, 'wind' | 'gusts'>, operation: string): StructValues {
  checkOptions(operation, changes, ['wind', 'gusts']);
  const { gusts } = changes;
  const wind =
    changes.wind === undefined ? undefined : readVector(operation, 'wind', changes.wind, 'vector3');
  checkWind(wind ?? [], operation);
  checkNumber(operation, 'gusts', gusts ?? 0, 0, 1);
  return { crowdWind: wind, gusts };
}

function checkWind(values: ArrayLike<number>, operation: string): void {
  for (let i = 0; i < values.length; i++) checkNumber(operation, 'wind', values[i], -MAX_WIND, MAX_WIND);
}
