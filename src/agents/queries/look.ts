import { matrixAt, modelMatrices } from '../../assets/pose.js';
import { checkNumber, checkOptions } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import type { ModifierHandle } from '../../modifiers/stack/modifier-handle.js';
import type { Members } from '../members.js';
import { checkRange } from './read-enemies.js';

export interface LookAtEnemyOptions {
  /** The name of the modifier whose first target is to be the enemy. Default 'lookAt'. */
  modifier?: string;
  /** Metres. An enemy that is farther away is not looked at. Default: no limit. */
  within?: number;
  /** Metres above the enemy's position. Default: the height at rest of the looker's own head, times its scale. */
  height?: number;
}

/** One crowd's `lookAtNearestEnemy`. */
export interface Look {
  readonly members: Members;
  readonly modifier: ModifierHandle;
  /** The shaders' `Look`. */
  readonly values: { readonly range: number; readonly height: number; readonly modelHeight: number };
}

/** See `AgentGroup.lookAtNearestEnemy`. */
export function lookAtEnemies(members: Members, options: LookAtEnemyOptions): () => void {
  const operation = 'lookAtNearestEnemy';
  checkOptions(operation, options, ['modifier', 'within', 'height']);
  const { modifier: name = 'lookAt', within, height } = options;
  const { crowd, space } = members;
  const modifier = crowd.modifier(name);
  const { targets, writes } = modifier.program;
  if (targets.length === 0 || targets[0].kind === 'rotation')
    throw new PhalanxError('invalid-argument', `${operation}: modifier "${name}" takes no point to look at.`);
  // The head is the highest joint that the modifier turns.
  const { parents, rest } = crowd.character.skeleton;
  const matrices = modelMatrices(parents, rest);
  const headHeight = Math.max(0, ...writes.map((joint) => matrixAt(matrices, joint)[13]));
  const values = {
    range: checkRange(operation, within),
    height: height === undefined ? 0 : checkNumber(operation, 'height', height, -1000, 1000),
    modelHeight: height === undefined ? headHeight : 0,
  };
  const { looks } = space.enemies;
  const look = { members, modifier, values };
  looks.set(members, look);
  return () => void (looks.get(members) === look && looks.delete(members));
}
