export * from '../navigation/index.js';
export type { AgentGroup, AgentStatus, FleeOptions, FollowOptions, MoveToOptions } from './agent-group.js';
export { createAgents, type AgentGroupOptions, type Agents, type AgentsOptions } from './agents.js';
export type { AgentEvent, AgentEventType, AgentListener } from './events.js';
export type { AgentSettings, AgentSettingsInput } from './settings.js';
export { findWithin, type FindOptions } from './queries/find-within.js';
export type { BoxRegion, Region, ScreenRegion, SphereRegion } from './queries/regions.js';
