import type { Sliced } from '../../common/sliced.js';
import { groupOfMember, memberOf, slotOfMember } from '../layout.js';
import { NEUTRAL_TEAM } from '../queries/layout.js';
import type { Space } from '../space.js';
import type { Field } from './field.js';
import type { Fields } from './fields.js';
import type { Level } from './level.js';
import type { Point } from './nearest-point.js';
import type { Job } from './planner.js';
import { inset, type MeshPoint } from './polygon-geometry.js';

/** What the agents of one team share to chase their nearest enemies. */
interface TeamField {
  readonly team: number;
  /** Its parent leads to the nearest of some enemies. */
  readonly alias: Field;
  /** The members whose positions the next update is to note. */
  enemies: number[] | undefined;
  /** The updates until enemies are picked again. Infinity while a job is at work. */
  wait: number;
}

/** A field leads to at least half this many enemies, or to all. They only have to bring an agent within sight of its own. */
const MAX_SOURCES = 1024;
/** The updates between two fields. On a large mesh there are more, so that each update has about this many vertices to do. */
const MIN_WAIT = 30;
const VERTICES_PER_UPDATE = 100;
const SLOTS_PER_SLICE = 4096;

/** Keeps a field that leads round walls to a team's enemies, for each team that has agents who chase the nearest. */
export class EnemyFields {
  private readonly byTeam = new Map<number, TeamField>();

  constructor(
    private readonly space: Space,
    private readonly level: Level,
    private readonly fields: Fields,
  ) {}

  fieldFor(team: number): Field {
    let shared = this.byTeam.get(team);
    if (!shared || shared.alias.isRetired)
      this.byTeam.set(team, (shared = { team, alias: this.fields.addAlias(), enemies: undefined, wait: 0 }));
    return shared.alias;
  }

  /** Call in each update. Returns the work that is due. */
  capture(): Job[] {
    const jobs: Job[] = [];
    for (const shared of this.byTeam.values()) {
      if (shared.alias.isRetired) this.byTeam.delete(shared.team);
      else if (shared.enemies) {
        jobs.push(this.build(shared, this.positionsOf(shared.enemies)));
        shared.enemies = undefined;
      } else if (--shared.wait <= 0) {
        shared.wait = Infinity;
        jobs.push(this.pickEnemies(shared));
      }
    }
    return jobs;
  }

  /** Takes every enemy, or every second, fourth and so on. */
  private *pickEnemies(shared: TeamField): Job {
    let enemies: number[] = [];
    let [count, stride] = [0, 1];
    for (const { index, table, controller } of this.space.groups.values()) {
      for (let slot = 0; slot < controller.ids.slotCount; slot++) {
        if (slot % SLOTS_PER_SLICE === 0) yield;
        const team = table.sideOf(slot);
        if (team === shared.team || team === NEUTRAL_TEAM || !controller.ids.idBySlot[slot]) continue;
        if (count++ % stride === 0) enemies.push(memberOf(index, slot));
        if (enemies.length < MAX_SOURCES) continue;
        enemies = enemies.filter((_, at) => at % 2 === 0);
        stride *= 2;
      }
    }
    shared.enemies = enemies;
  }

  private positionsOf(enemies: readonly number[]): Point[] {
    return enemies.flatMap((enemy) => {
      const members = this.space.groups.get(groupOfMember(enemy));
      const slot = slotOfMember(enemy);
      return members?.controller.ids.idBySlot[slot] ? [this.level.positionOf(members, slot)] : [];
    });
  }

  private *build(shared: TeamField, positions: readonly Point[]): Job {
    const { fields } = this;
    const sources = yield* this.sourcesAt(positions);
    if (!shared.alias.isRetired) shared.alias.setParent(yield* fields.from(sources, Infinity));
    shared.wait = Math.max(fields.search.vertexCount / VERTICES_PER_UPDATE, MIN_WAIT);
  }

  private *sourcesAt(positions: readonly Point[]): Sliced<MeshPoint[]> {
    const sources: MeshPoint[] = [];
    for (const position of positions) {
      const found = yield* this.level.locate(position);
      if (found) sources.push(inset(this.level.table, found));
      yield;
    }
    return sources;
  }
}
