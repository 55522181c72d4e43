import band from '../../../shaders/agents/routes/band.wgsl?raw';
import checkLeg from '../../../shaders/agents/routes/check-leg.wgsl?raw';
import chooseWaypoint from '../../../shaders/agents/routes/choose-waypoint.wgsl?raw';
import countDue from '../../../shaders/agents/routes/count-due.wgsl?raw';
import dueList from '../../../shaders/agents/routes/due-list.wgsl?raw';
import findWaypoints from '../../../shaders/agents/routes/find-waypoints.wgsl?raw';
import noLegs from '../../../shaders/agents/routes/no-legs.wgsl?raw';
import table from '../../../shaders/agents/routes/table.wgsl?raw';
import { wgslConstants } from '../../wgsl/constants.js';
import { ENTRY, FIELD, ROUTES, SOURCE, VERTEX } from './layout.js';

export const COUNT_DUE_WGSL: string = countDue;

/** For intend.wgsl. With a mesh, one storage buffer. */
export function checkLegWgsl(hasMesh: boolean): string {
  return [dueList, hasMesh ? checkLeg : noLegs].join('\n');
}

/** The end of the kernel that finds waypoints. Three storage buffers: `routes`, `cells` and `dueList`. */
export function findWaypointsWgsl(): string {
  return [
    wgslConstants(ROUTES, 'ROUTES_'),
    wgslConstants(VERTEX, 'VERTEX_'),
    wgslConstants(FIELD, 'FIELD_'),
    wgslConstants(ENTRY, 'ENTRY_'),
    wgslConstants(SOURCE, 'SOURCE_'),
    dueList,
    table,
    chooseWaypoint,
    band,
    findWaypoints,
  ].join('\n');
}
