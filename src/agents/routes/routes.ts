// Entry of the code that finds routes on a navigation mesh. Only a space with a navigation loads it.
import type { Sliced } from '../../common/sliced.js';
import { createTimeSlicer } from '../../common/time-slicer.js';
import { GrowingBuffer, grownCapacity } from '../../gpu/buffers/growing-buffer.js';
import type { GpuContext } from '../../gpu/context.js';
import type { Navigation, TileChange } from '../../navigation/navigation.js';
import { hasTarget, type Order } from '../agent-table.js';
import { FLAG, ORDER, STATUS } from '../layout.js';
import type { Members } from '../members.js';
import type { Space } from '../space.js';
import type { PolygonTable } from '../surface/polygon-table.js';
import { WordHeap } from '../surface/word-heap.js';
import { EnemyFields } from './enemy-fields.js';
import { Escapes } from './escapes.js';
import type { Field } from './field.js';
import { Fields } from './fields.js';
import { meshDestination } from './groups/mesh-destination.js';
import type { Destination } from './groups/spots.js';
import { ROUTES } from './layout.js';
import { Level } from './level.js';
import type { Point } from './nearest-point.js';
import { TURN, type Job } from './planner.js';
import type { Bounds } from './polygon-geometry.js';
import { Pursuits } from './pursuits.js';
import { needsRoute, Requests, type RouteFinders } from './requests.js';
import { ROUTE } from './route-word.js';
import { boundsOfTile, polygonsAround } from './tiles.js';
import { VertexTable } from './vertex-table.js';

const LOAD_SLICE_MS = 2;
const SLOTS_PER_SLICE = 1024;

/**
 * Gives each agent of a space a field that leads to its goal, and keeps those fields in step with the mesh.
 *
 * `capture` turns what has happened so far into jobs for the space's planner. Their results reach the GPU with the next
 * upload. So if `engine.sync` follows each update, it does not matter when a job runs.
 */
export class Routes implements RouteFinders {
  readonly level: Level;
  readonly fields: Fields;
  readonly pursuits: Pursuits;
  readonly escapes: Escapes;
  readonly enemyFields: EnemyFields;
  readonly mesh: VertexTable;
  private readonly heap = new WordHeap(ROUTES.words);
  private readonly requests = new WeakMap<Members, Requests>();
  /** The tiles that have changed since the last `maintain` began. */
  private changedTiles: Bounds[] = [];
  private isMaintaining = false;
  private wasSettled = true;
  private hasWarned = false;
  private onDevice: { readonly context: GpuContext; readonly words: GrowingBuffer } | undefined = undefined;
  private stopWatching: (() => void) | undefined = undefined;

  constructor(
    private readonly space: Space,
    navigation: Navigation,
    table: PolygonTable,
  ) {
    this.heap.f32[ROUTES.agentRadius] = navigation.agentRadius;
    this.mesh = new VertexTable(table, this.heap);
    this.level = new Level(navigation, table);
    this.fields = new Fields(this.mesh, () => this.warnOfMemory());
    this.pursuits = new Pursuits(space, this.level, this.fields);
    this.enemyFields = new EnemyFields(space, this.level, this.fields);
    this.escapes = new Escapes(table, this.fields);
  }

  /** Call once the polygon table is filled, and watches the navigation. */
  async load(): Promise<void> {
    const { mesh } = this;
    this.stopWatching = this.level.navigation.watch((changes) => this.noteChanges(changes));
    const pause = createTimeSlicer(undefined, LOAD_SLICE_MS);
    for (let polygon = 0; polygon < mesh.table.polygonLimit; polygon++, await pause()) mesh.refresh(polygon);
    for (const corners = mesh.measureCorners(); !corners.next().done;) await pause();
    this.fields.reserve();
  }

  /** Call when an agent has a new order. */
  request(members: Members, slot: number, { kind, target }: Order): void {
    if (!needsRoute(kind)) return;
    if (hasTarget(kind)) this.pursuits.expect(target);
    members.table.setRoute(slot, members.table.route(slot) | ROUTE.isPending);
    this.requestsOf(members).add(slot);
  }

  /** Call when a member's team has been set. */
  changeTeam(members: Members, slot: number): void {
    if (members.table.get(slot, FLAG.order) === ORDER.chaseEnemy) this.requestsOf(members).add(slot);
  }

  /** Call for an `EVENT_LOST`. The agent gets a route to the nearest point that it can reach. */
  receiveLost(members: Members, slot: number, serial: number): void {
    if (members.table.get(slot, FLAG.serial) !== serial || members.table.route(slot) & ROUTE.isPending)
      return;
    members.table.setRoute(slot, members.table.route(slot) | ROUTE.isPending);
    this.requestsOf(members).add(slot, this.level.positionOf(members, slot));
  }

  /** See `meshDestination`. */
  destination(
    starts: readonly Point[],
    goal: Point,
    count: number,
    spacing: number,
    minSpacing: number,
  ): Sliced<Destination> {
    return meshDestination(this, starts, goal, count, spacing, minSpacing);
  }

  /** Call in each update and each sync. */
  capture(isUpdate: boolean): void {
    const { planner, groups } = this.space;
    const { isSettled } = this.level.navigation;
    // A sync would finish the tiles first, so jobs must too. Without one they go on, since changes may never stop.
    planner.isPaused = isUpdate && this.wasSettled && !isSettled;
    this.wasSettled = isSettled;
    if (!this.isMaintaining && (this.changedTiles.length > 0 || this.fields.needsCollecting)) {
      this.isMaintaining = true;
      planner.add(this.maintain());
    }
    const jobs = Array.from(groups.values(), (members) => this.requests.get(members)?.take());
    // During a sync, positions depend on whether the GPU's answer has come yet.
    if (isUpdate) jobs.push(this.pursuits.capture(), ...this.enemyFields.capture());
    for (const job of jobs) if (job) planner.add(job);
  }

  /** The shaders' `routes`. */
  bindingOn(context: GpuContext): GrowingBuffer {
    if (this.onDevice?.context !== context) {
      this.onDevice?.words.destroy();
      this.onDevice = { context, words: new GrowingBuffer(context.memory, 'routes', true) };
      this.heap.touch(0, this.heap.usedWords);
    }
    return this.onDevice.words;
  }

  upload(context: GpuContext): void {
    const words = this.bindingOn(context);
    const { u32, usedWords } = this.heap;
    words.reserve(grownCapacity(words.buffer.size, usedWords * 4, u32.byteLength));
    this.heap.upload((address, count) =>
      context.memory.write(words.buffer, address * 4, u32, address, count),
    );
  }

  destroy(): void {
    this.stopWatching?.();
    this.onDevice?.words.destroy();
    this.onDevice = undefined;
  }

  private requestsOf(members: Members): Requests {
    let requests = this.requests.get(members);
    if (!requests) this.requests.set(members, (requests = new Requests(members, this)));
    return requests;
  }

  private noteChanges(changes: readonly TileChange[]): void {
    const { table } = this.mesh;
    for (const polygon of polygonsAround(table, changes)) this.mesh.refresh(polygon);
    this.level.islands.forget();
    for (const change of changes) this.changedTiles.push(boundsOfTile(table, change));
  }

  /** Frees unused fields, and brings the others up to date. Agents walk on by the old ones meanwhile. */
  private *maintain(): Job {
    const { fields, mesh, space } = this;
    const tiles = this.changedTiles.splice(0);
    try {
      yield* mesh.measureCorners();
      yield* fields.invalidate(tiles);
      yield* fields.collect((keep) => this.visitRoutes(keep, tiles.length > 0));
      this.escapes.forgetRetired();
      for (const members of space.groups.values()) {
        const job = this.requests.get(members)?.take();
        if (job) space.planner.add(job);
      }
      for (const field of fields.stale()) {
        yield* fields.update(field);
        yield TURN;
      }
      if (this.changedTiles.length === 0 && !fields.hasRetired()) mesh.freeUnused();
    } finally {
      this.isMaintaining = false;
    }
  }

  /** Keeps the fields of the agents that are under way. After a change, it asks again for those whose goals may differ now. */
  private *visitRoutes(keep: (field: Field) => void, hasChanged: boolean): Sliced<void> {
    for (const members of this.space.groups.values()) {
      const { table } = members;
      for (let slot = 0; slot < table.rows.capacity; slot++) {
        if (slot % SLOTS_PER_SLICE === 0) yield;
        const route = table.route(slot);
        if (route === 0) continue;
        const kind = table.get(slot, FLAG.order);
        if (kind < ORDER.follow && table.get(slot, FLAG.status) !== STATUS.moving) {
          table.setRoute(slot, route & ~ROUTE.field);
          continue;
        }
        const field = this.fields.byAddress.get(route & ROUTE.field);
        if (field) keep(field);
        if (!hasChanged || route & ROUTE.isPending) continue;
        if (route & ROUTE.isStandIn)
          this.requestsOf(members).add(slot, this.level.fromWorld(table.goal(slot)));
        else if (field?.isRetired) this.requestsOf(members).add(slot);
      }
    }
  }

  private warnOfMemory(): void {
    if (this.hasWarned) return;
    this.hasWarned = true;
    console.warn(
      'Phalanx: the routes of agents have used all their memory, so some agents head straight for their goals. Give them fewer different goals.',
    );
  }
}
