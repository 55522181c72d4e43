import own from '../../../shaders/modifiers/springs/spring-bones.wgsl?raw';
import colliding from '../../../shaders/modifiers/springs/spring-colliders.wgsl?raw';
import { statureOf } from '../../assets/stature.js';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { checkChoice, checkInteger, checkNumber, checkOptions } from '../../common/check.js';
import { readVector } from '../../common/vectors.js';
import { defineModifier, type StructValues } from '../stack/define-modifier.js';
import { findRuns } from './spring-chains.js';
import { layOut } from './spring-layout.js';
import { STYLE_OPTIONS, type SpringBonesOptions } from './spring-options.js';

/** In metres: the size of the character that the numbers are tuned for. */
const USUAL_SIZE = 1.7;
const MAX_WIND = 1e6;

/**
 * Swings hair, tails, capes and straps behind the body's motion. It steps 60 times a second whatever the frame rate,
 * and starts afresh on a spawn or a teleport. `configure({ wind, gusts })` changes the crowd's wind, and the input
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
    const unit = rig.number('unit', options.unit ?? (isVrm ? 1 : size / USUAL_SIZE), 0, 1e9);
    const { teleportDistance = 2 * Math.max(size, USUAL_SIZE * unit) } = options;
    const runs = findRuns(rig, options, unit);
    const { lists, state } = layOut(rig, runs, colliders);
    return {
      wgsl: [own, colliding],
      writes: lists.Link.map(({ joint }) => joint),
      settings: {
        ...windSettings({ wind, gusts }, rig.operation),
        mostSteps: checkInteger(rig.operation, 'maxSteps', maxSteps, 1, 64),
        teleportDistance: rig.number('teleportDistance', teleportDistance, 0, 1e12),
      },
      rotationOnly: true,
      lists,
      state,
      constants: {
        isVrm,
        hasColliders: lists.Collider.length > 0,
        hasCenters: runs.some(({ center }) => center >= 0),
        hasLimits: lists.Link.some(({ leastCosine }) => leastCosine > 0),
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
