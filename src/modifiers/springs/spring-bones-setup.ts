import own from '../../../shaders/modifiers/spring-bones.wgsl?raw';
import colliding from '../../../shaders/modifiers/spring-colliders.wgsl?raw';
import { statureOf } from '../../assets/stature.js';
import { checkChoice, checkInteger, checkNumber, checkOptions } from '../../common/check.js';
import { readVector } from '../../common/vectors.js';
import type { ModifierSetup, StructValues } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';
import { findRuns } from './spring-chains.js';
import { layOut } from './spring-layout.js';
import type { SpringBonesOptions } from './spring-options.js';

/** In metres: the size of the character that the numbers are tuned for. */
const USUAL_SIZE = 1.7;
const MAX_WIND = 1e6;

export function setUp(options: SpringBonesOptions, rig: ModifierRig): ModifierSetup {
  const { colliders = [], wind, gusts, maxSteps = 6 } = options;
  const isVrm = checkChoice(rig.operation, 'mode', options.mode ?? 'animated', ['animated', 'vrm']) === 'vrm';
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
    turnsOnly: true,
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
}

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
