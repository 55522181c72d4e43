export * from '../navigation/index.js';
export type {
  AgentGroup,
  AgentStatus,
  ChaseEnemyOptions,
  FleeOptions,
  FollowOptions,
  MoveAsGroupOptions,
  MoveToOptions,
} from './agent-group.js';
export {
  createAgents,
  type AgentGroupOptions,
  type Agents,
  type AgentsOptions,
  type FoundMembers,
} from './agents.js';
export type { AgentEvent, AgentEventType, AgentListener, EnemyEvent } from './events.js';
export type { AgentSettings, AgentSettingsInput } from './settings.js';
export { findWithin, type FindOptions } from './queries/find-within.js';
export type { BoxRegion, Region, ScreenRegion, SphereRegion } from './queries/regions.js';
export { NEUTRAL_TEAM } from './queries/layout.js';
export type { LookAtEnemyOptions } from './queries/look.js';
export type { NearestEnemy, NearestEnemyOptions } from './queries/read-enemies.js';
export type { FindMembersOptions } from './queries/team-filter.js';
