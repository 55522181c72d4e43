import { checkBoolean, checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { loadCode } from '../common/load-code.js';
import { Crowd } from '../crowd/crowd.js';
import { Engine } from '../crowd/engine.js';
import type { Navigation } from '../navigation/navigation.js';
import { compileSystem } from '../simulation/simulated-crowd.js';
import { AgentGroup } from './agent-group.js';
import type { Members } from './members.js';
import type { Region } from './queries/regions.js';
import { memberQuery, type FindMembersOptions } from './queries/team-filter.js';
import { checkSetting, DEFAULT_SETTINGS, SETTING_NAMES, type AgentSettings } from './settings.js';
import { Space } from './space.js';

export interface AgentsOptions {
  /** The level that they walk on, from `createNavigation`. Default: open ground, on which each keeps its height. */
  navigation?: Navigation;
}

/** The settings that a crowd's characters start with. */
export interface AgentGroupOptions extends AgentSettings {
  /** With false, the game moves each character until it is given an order, as suits a hero. Default true. */
  steer?: boolean;
}

/** The characters of one crowd that `Agents.findWithin` has found. */
export interface FoundMembers {
  crowd: Crowd;
  group: AgentGroup;
  ids: Uint32Array;
}

/**
 * Makes a space in which characters find their way and avoid each other, on the GPU.
 *
 * @example
 * const agents = await createAgents(engine, { navigation });
 * const walkers = agents.add(crowd, { radius: 0.25, speed: 1.34 });
 * walkers.moveTo(crowd.ids(), [40, 0, 12]);
 */
export async function createAgents(engine: Engine, options: AgentsOptions = {}): Promise<Agents> {
  const operation = 'createAgents';
  if (!(engine instanceof Engine))
    throw invalidArgument(operation, 'the engine', 'one from createEngine', engine);
  checkOptions(operation, options, ['navigation']);
  const { navigation } = options;
  // By a field, since importing the class would make a page without a level download navcat.
  if (navigation !== undefined && !navigation?.navMesh)
    throw invalidArgument(operation, 'navigation', 'the awaited result of createNavigation', navigation);
  const space = new Space(engine, navigation);
  try {
    await space.surface?.load(() => engine.frameLoop.context);
    if (navigation && space.surface) {
      const { Routes } = await loadCode(operation, import('./routes/routes.js'));
      space.routes = new Routes(space, navigation, space.surface.table);
      await space.routes.load();
    }
    await engine.inTurn(operation, async () => {
      const { context } = engine.frameLoop;
      if (context) await compileSystem(context, space.kernels);
    });
  } catch (error) {
    space.surface?.destroy();
    space.routes?.destroy();
    throw error;
  }
  space.start();
  return new Agents(space);
}

/** A space that any number of crowds share. Made by `createAgents`. */
export class Agents {
  readonly engine: Engine;
  readonly navigation: Navigation | undefined;
  private readonly groups = new WeakMap<Members, AgentGroup>();

  /** @internal */
  constructor(private readonly space: Space) {
    this.engine = space.engine;
    this.navigation = space.navigation;
  }

  /**
   * Puts a crowd in the space. Its characters, and those that it spawns later, are agents from the next update on, unless
   * the game moves them with `setMotion`. Agents avoid those too.
   */
  add(crowd: Crowd, options: AgentGroupOptions = {}): AgentGroup {
    if (this.space.isDestroyed) throw new PhalanxError('invalid-state', 'add: the agents were destroyed.');
    if (!(crowd instanceof Crowd) || crowd.engine !== this.engine)
      throw invalidArgument('add', 'the crowd', "one from this engine's createCrowd", crowd);
    crowd.controller.checkLive('add');
    checkOptions('add', options, [...SETTING_NAMES, 'steer']);
    const { steer = true } = options;
    const defaults = { ...DEFAULT_SETTINGS, radius: this.navigation?.agentRadius || DEFAULT_SETTINGS.radius };
    for (const name of SETTING_NAMES)
      if (options[name] !== undefined) defaults[name] = checkSetting('add', name, options[name]);
    const members = this.space.add(crowd, defaults, checkBoolean('add', 'steer', steer));
    const group = new AgentGroup(members);
    this.groups.set(members, group);
    return group;
  }

  /**
   * Who is within a sphere, a box or a rectangle of the screen: an entry for each crowd of the space that has anyone there,
   * in the order in which they were added. See the function `findWithin`.
   *
   * @example for (const { group, ids } of agents.findWithin(dragged, { team: 0, height: 1.8 })) group.moveTo(ids, goal);
   */
  findWithin(region: Region, options: FindMembersOptions = {}): FoundMembers[] {
    if (this.space.isDestroyed)
      throw new PhalanxError('invalid-state', 'findWithin: the agents were destroyed.');
    const query = memberQuery(region, options);
    const found: FoundMembers[] = [];
    for (const members of this.space.groups.values()) {
      const { crowd } = members;
      const ids = crowd.poser.isDestroyed ? undefined : query(members);
      if (ids?.length) found.push({ crowd, group: this.groups.get(members) as AgentGroup, ids });
    }
    return found;
  }

  /** Releases every agent, and frees the space's memory. The navigation can be used again. */
  destroy(): void {
    if (!this.space.isDestroyed) this.space.destroy();
  }
}
