// Joins the files in shaders/agents/queries into kernels.
import chase from '../../../shaders/agents/queries/chase.wgsl?raw';
import enemyState from '../../../shaders/agents/queries/enemy-state.wgsl?raw';
import engage from '../../../shaders/agents/queries/engage.wgsl?raw';
import liveEnemy from '../../../shaders/agents/queries/live-enemy.wgsl?raw';
import look from '../../../shaders/agents/queries/look.wgsl?raw';
import mergeRuns from '../../../shaders/agents/queries/merge-runs.wgsl?raw';
import nearest from '../../../shaders/agents/queries/nearest.wgsl?raw';
import ownPoint from '../../../shaders/agents/queries/own-point.wgsl?raw';
import reportEnemies from '../../../shaders/agents/queries/report-enemies.wgsl?raw';
import searchList from '../../../shaders/agents/queries/search-list.wgsl?raw';
import searchSlice from '../../../shaders/agents/queries/search-slice.wgsl?raw';
import teams from '../../../shaders/agents/queries/teams.wgsl?raw';
import treeKeys from '../../../shaders/agents/queries/tree-keys.wgsl?raw';
import treeNodes from '../../../shaders/agents/queries/tree-nodes.wgsl?raw';
import treePoints from '../../../shaders/agents/queries/tree-points.wgsl?raw';
import treeRanks from '../../../shaders/agents/queries/tree-ranks.wgsl?raw';
import tree from '../../../shaders/agents/queries/tree.wgsl?raw';
import agentState from '../../../shaders/agents/agent-state.wgsl?raw';
import agent from '../../../shaders/agents/agent.wgsl?raw';
import body from '../../../shaders/agents/body.wgsl?raw';
import fixedPoint from '../../../shaders/agents/fixed-point.wgsl?raw';
import memberPosition from '../../../shaders/agents/member-position.wgsl?raw';
import places from '../../../shaders/agents/places.wgsl?raw';
import attachment from '../../../shaders/attach/attachment.wgsl?raw';
import blendList from '../../../shaders/common/blend-list.wgsl?raw';
import cpuTransform from '../../../shaders/common/cpu-transform.wgsl?raw';
import transform from '../../../shaders/common/transform.wgsl?raw';
import eventList from '../../../shaders/simulate/event-list.wgsl?raw';
import { wgslConstants } from '../../wgsl/constants.js';
import { MAX_GROUPS } from '../layout.js';
import { ANY_RANGE, ENEMY_EVENT, LEAF_SIZE, MERGE_STRETCH, NEUTRAL_TEAM, NO_TARGET } from './layout.js';

/** What the kernel that follows orders needs for `chaseNearestEnemy`. One storage buffer. */
export const CHASE_ENEMY_WGSL: readonly string[] = [enemyState, chase];

export type EnemyKernelName =
  | 'treeKeys'
  | 'mergeRuns'
  | 'treeRanks'
  | 'treePoints'
  | 'treeNodes'
  | 'searchList'
  | 'searchSlice'
  | 'engage'
  | 'reportEnemies'
  | 'look';

/**
 * @param spaceStart The start of a kernel that runs once for the space.
 * @param memberStart The start of a kernel with an invocation per slot of a crowd.
 */
export function enemySources(spaceStart: string[], memberStart: string[]): Record<EnemyKernelName, string[]> {
  const numbers = { ANY_RANGE, ENEMY_EVENT, LEAF_SIZE, MAX_GROUPS, MERGE_STRETCH, NEUTRAL_TEAM, NO_TARGET };
  const perSpace = [...spaceStart, wgslConstants(numbers), teams, tree];
  const perMember = [...memberStart, wgslConstants(numbers), teams];
  const anyOwner = [blendList, transform, cpuTransform, memberPosition];
  const perPoint = [...perMember, ...anyOwner, attachment, agent, tree, ownPoint];
  return {
    treeKeys: [...perPoint, treeKeys],
    mergeRuns: [...perSpace, mergeRuns],
    treeRanks: [...perSpace, treeRanks],
    treePoints: [...perPoint, treePoints],
    treeNodes: [...perSpace, treeNodes],
    searchList: [...perPoint, nearest, searchList],
    searchSlice: [...perSpace, fixedPoint, places, body, liveEnemy, nearest, searchSlice],
    engage: [...perMember, agent, agentState, places, body, enemyState, liveEnemy, engage],
    reportEnemies: [...perMember, agent, enemyState, eventList, reportEnemies],
    look: [...perMember, ...anyOwner, places, body, enemyState, look],
  };
}
