import { checkInteger, checkOptions } from '../../common/check.js';
import { FLAG } from '../layout.js';
import type { Members } from '../members.js';
import { checkSetting, SETTINGS } from '../settings.js';
import { checkRegion, searchCrowd, type FindOptions } from './find-within.js';
import { areEnemyTeams } from './layout.js';
import type { Region } from './regions.js';

export interface FindMembersOptions extends FindOptions {
  /** Only the members of this team, or of these. Default: all. */
  team?: number | ArrayLike<number>;
  /** Only the enemies of this team: all who are neither on it, nor neutral, nor fallen. */
  enemyOf?: number;
}

/** Checks a query, and returns a function that answers it for one crowd of a space. */
export function memberQuery(region: Region, options: FindMembersOptions): (members: Members) => Uint32Array {
  const operation = 'findWithin';
  checkOptions(operation, options, ['height', 'team', 'enemyOf']);
  const volume = checkRegion(region, options);
  const { team, enemyOf } = options;
  if (team === undefined && enemyOf === undefined) return ({ crowd }) => searchCrowd(crowd, volume);

  const teams = team === undefined ? undefined : checkTeams(team);
  if (enemyOf !== undefined) checkInteger(operation, 'enemyOf', enemyOf, 0, SETTINGS.team.max);
  return ({ crowd, table }) =>
    searchCrowd(crowd, volume, (slot) => {
      if (teams && !teams.has(table.get(slot, FLAG.team))) return false;
      return enemyOf === undefined || areEnemyTeams(table.sideOf(slot), enemyOf);
    });
}

function checkTeams(given: number | ArrayLike<number>): Set<number> {
  const list =
    Array.isArray(given) || ArrayBuffer.isView(given) ? (given as ArrayLike<number>) : [given as number];
  return new Set(Array.from(list, (team) => checkSetting('findWithin', 'team', team)));
}
