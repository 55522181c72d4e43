// Joins the files in shaders/agents into kernels.
import agentState from '../../../shaders/agents/agent-state.wgsl?raw';
import agent from '../../../shaders/agents/agent.wgsl?raw';
import avoid from '../../../shaders/agents/avoid/avoid.wgsl?raw';
import giveWay from '../../../shaders/agents/avoid/give-way.wgsl?raw';
import neighbor from '../../../shaders/agents/avoid/neighbor.wgsl?raw';
import stand from '../../../shaders/agents/avoid/stand.wgsl?raw';
import view from '../../../shaders/agents/avoid/view.wgsl?raw';
import walkAmong from '../../../shaders/agents/avoid/walk.wgsl?raw';
import body from '../../../shaders/agents/body.wgsl?raw';
import choice from '../../../shaders/agents/choice.wgsl?raw';
import count from '../../../shaders/agents/count.wgsl?raw';
import fixedPoint from '../../../shaders/agents/fixed-point.wgsl?raw';
import grid from '../../../shaders/agents/grid.wgsl?raw';
import group from '../../../shaders/agents/group.wgsl?raw';
import intend from '../../../shaders/agents/intend.wgsl?raw';
import memberPosition from '../../../shaders/agents/member-position.wgsl?raw';
import move from '../../../shaders/agents/move.wgsl?raw';
import openGround from '../../../shaders/agents/open-ground.wgsl?raw';
import place from '../../../shaders/agents/place.wgsl?raw';
import places from '../../../shaders/agents/places.wgsl?raw';
import progress from '../../../shaders/agents/progress.wgsl?raw';
import push from '../../../shaders/agents/push.wgsl?raw';
import report from '../../../shaders/agents/report.wgsl?raw';
import leg from '../../../shaders/agents/routes/leg.wgsl?raw';
import scanStarts from '../../../shaders/agents/scan-starts.wgsl?raw';
import scanSums from '../../../shaders/agents/scan-sums.wgsl?raw';
import turn from '../../../shaders/agents/turn.wgsl?raw';
import attachment from '../../../shaders/attach/attachment.wgsl?raw';
import blendList from '../../../shaders/common/blend-list.wgsl?raw';
import cpuTransform from '../../../shaders/common/cpu-transform.wgsl?raw';
import transform from '../../../shaders/common/transform.wgsl?raw';
import eventList from '../../../shaders/simulate/event-list.wgsl?raw';
import { WORKGROUP_SIZE } from '../../gpu/passes/kernel.js';
import { KernelSet } from '../../simulation/kernel-set.js';
import { steeringPrelude } from '../../simulation/steering.js';
import { STEP_SECONDS, stepPrelude } from '../../simulation/system.js';
import { wgslConstants } from '../../wgsl/constants.js';
import { FIXED_PER_METRE, FLAG, MAX_SPEED, ORDER, SLOT_BITS, STATUS, YAW_STEPS } from '../layout.js';
import { CHASE_ENEMY_WGSL, enemySources, type EnemyKernelName } from '../queries/kernels.js';
import { EVENT_LOST, ROUTE } from '../routes/route-word.js';
import { checkLegWgsl, COUNT_DUE_WGSL, findWaypointsWgsl } from '../routes/shaders.js';
import { levelWgsl, RELOCATE_WGSL, WALK_WGSL } from '../surface/shaders.js';

/** The cells in a chunk of the scan, and the chunks in a block. */
export const SCAN_WIDTH = 64;

export const GRID_WGSL: string = grid;
export const GROUP_WGSL: string = group;

function constants(): string {
  return [
    wgslConstants({ STEP_SECONDS, FIXED_PER_METRE, MAX_SPEED, YAW_STEPS, SLOT_BITS, SCAN_WIDTH }),
    wgslConstants(ORDER, 'ORDER_'),
    wgslConstants(STATUS, 'STATUS_'),
    wgslConstants(ROUTE, 'ROUTE_'),
    wgslConstants({ EVENT_LOST }),
    ...Object.entries(FLAG).map(([name, { shift, bits }]) =>
      wgslConstants({ shift, bits }, `${name.toUpperCase()}_`),
    ),
  ].join('');
}

export type AgentKernelName =
  | EnemyKernelName
  | 'relocate'
  | 'push'
  | 'count'
  | 'scanSums'
  | 'scanStarts'
  | 'place'
  | 'intend'
  | 'countDue'
  | 'findWaypoints'
  | 'avoid'
  | 'move'
  | 'report'
  | 'turn'
  | 'turnAndStride';

/** Without a navigation mesh, the kernels that only a mesh needs are left out. */
function sources(hasMesh: boolean): Record<AgentKernelName, string[]> {
  const perCell = [wgslConstants({ WORKGROUP_SIZE }), constants(), fixedPoint, grid];
  const perMember = [stepPrelude(), constants(), fixedPoint, group];
  const anyOwner = [grid, places, blendList, transform, cpuTransform, memberPosition];
  const perAgent = [...perMember, agent, agentState, leg, places, body, choice];
  const onMesh = [...perAgent, levelWgsl()];
  const meshKernels = {
    relocate: [...onMesh, RELOCATE_WGSL],
    countDue: [wgslConstants({ WORKGROUP_SIZE }), COUNT_DUE_WGSL],
    findWaypoints: [...perMember, agent, agentState, leg, body, grid, levelWgsl(), findWaypointsWgsl()],
  };
  return {
    ...((hasMesh ? meshKernels : {}) as typeof meshKernels),
    ...enemySources([wgslConstants({ WORKGROUP_SIZE }), constants()], perMember),
    push: [...perMember, push],
    count: [...perMember, ...anyOwner, attachment, agent, count],
    scanSums: [...perCell, scanSums],
    scanStarts: [...perCell, scanStarts],
    place: [...perMember, ...anyOwner, agent, agentState, leg, body, place],
    intend: [...perAgent, progress, checkLegWgsl(hasMesh), ...CHASE_ENEMY_WGSL, intend],
    avoid: [...perCell, body, choice, neighbor, view, giveWay, stand, walkAmong, avoid],
    move: hasMesh ? [...onMesh, WALK_WGSL, move] : [...perAgent, openGround, move],
    report: [...perMember, agent, agentState, leg, eventList, report],
    turn: [steeringPrelude(false), constants(), agent, turn],
    turnAndStride: [steeringPrelude(true), constants(), agent, turn],
  };
}

export type AgentKernelSet = KernelSet<AgentKernelName>;

export function agentKernels(hasMesh: boolean): AgentKernelSet {
  return new KernelSet(() => sources(hasMesh));
}
