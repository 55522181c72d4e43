// Runs the functions of shaders/agents/surface on lists of points, in level space.
import {
  createFindNearestPolyResult,
  DEFAULT_QUERY_FILTER,
  findNearestPoly,
  createGetClosestPointOnPolyResult,
  getClosestPointOnPoly,
} from 'navcat';
import { PolygonTable } from '../../src/agents/surface/polygon-table.js';
import { surfaceWgsl } from '../../src/agents/surface/shaders.js';
import { finish } from '../../src/common/sliced.js';
import { Kernel } from '../../src/gpu/passes/kernel.js';

const KINDS = ['locate', 'relocate', 'move', 'sight'];
const QUERY_WGSL = `
struct Query { start: SurfacePoint, argument: vec3f, kind: u32 }
@group(0) @binding(0) var<storage, read_write> queries: array<Query>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= arrayLength(&queries)) { return; }
  let query = queries[id.x];
  var point = query.start;
  if (query.kind == 0u) { point = locate(point.position); }
  if (query.kind == 1u) { point = relocate(onPreviousMesh(point)); }
  for (var step = 0.0; query.kind == 2u && step < query.argument.y; step += 1.0) {
    let end = moveAlongSurface(point, query.argument.xz);
    let xz = point.position.xz + end.offset;
    point = SurfacePoint(vec3f(xz.x, end.ground.height, xz.y), end.polygon);
  }
  if (query.kind == 3u) { point.polygon = u32(isInSight(point, query.argument)); }
  queries[id.x].start = point;
}`;

let kernel;

export class SurfaceQueries {
  constructor(device, navigation) {
    this.device = device;
    this.navMesh = navigation.navMesh;
    this.table = new PolygonTable(this.navMesh);
    finish(this.table.fill());
    navigation.watch((changes) => this.table.apply(changes));
    // It takes only the changed words, as the engine's buffer does.
    this.surface = device.createBuffer({
      size: 2 ** 22,
      usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST,
    });
  }

  /** A point of a random polygon, however small. */
  randomPoint(random, minWeight = 0) {
    const pick = (items) => items[Math.floor(random() * items.length)];
    const { index, tileId, polyIndex } = pick(this.navMesh.nodes.filter((node) => node.allocated));
    const { polys, vertices } = this.navMesh.tiles[tileId];
    const weights = polys[polyIndex].vertices.map(() => minWeight + random() ** 3);
    const total = weights.reduce((sum, weight) => sum + weight);
    const mean = [0, 1, 2].map((axis) =>
      polys[polyIndex].vertices.reduce(
        (sum, at, i) => sum + (vertices[at * 3 + axis] * weights[i]) / total,
        0,
      ),
    );
    return { position: this.onPolygon(index, mean).map(Math.fround), polygon: index };
  }

  /** navcat's nearest point of one polygon. */
  onPolygon(polygon, position) {
    const { navMesh } = this;
    return getClosestPointOnPoly(
      createGetClosestPointOnPolyResult(),
      navMesh,
      navMesh.nodes[polygon].ref,
      position,
    ).position;
  }

  /** navcat's nearest point within these half extents, or undefined. */
  nearest(position, extents) {
    const found = findNearestPoly(
      createFindNearestPolyResult(),
      this.navMesh,
      position,
      extents,
      DEFAULT_QUERY_FILTER,
    );
    return found.success ? found.position : undefined;
  }

  locate(positions) {
    return this.run(
      'locate',
      positions.map((position) => ({ position, polygon: 0 })),
    );
  }

  relocate(points) {
    return this.run('relocate', points);
  }

  /** Moves each point by its [x, z], `steps` times. */
  move(points, offsets, steps = 1) {
    return this.run(
      'move',
      points,
      offsets.map(([x, z]) => [x, steps, z]),
    );
  }

  async isInSight(points, ends) {
    return (await this.run('sight', points, ends)).map(({ polygon }) => polygon === 1);
  }

  async run(kind, points, args = []) {
    const { device, table } = this;
    if (table.hasChanged)
      table.upload((at, words) => device.queue.writeBuffer(this.surface, at * 4, table.heap.u32, at, words));
    if (kernel?.device !== device)
      kernel = await new Kernel(device, 'surface queries', surfaceWgsl() + QUERY_WGSL).compile();

    const f32 = new Float32Array(points.length * 8);
    const u32 = new Uint32Array(f32.buffer);
    points.forEach(({ position, polygon }, i) => {
      f32.set([...position, 0, ...(args[i] ?? [])], i * 8);
      [u32[i * 8 + 3], u32[i * 8 + 7]] = [polygon, KINDS.indexOf(kind)];
    });
    const { STORAGE, COPY_DST, COPY_SRC, MAP_READ } = GPUBufferUsage;
    const queries = device.createBuffer({ size: f32.byteLength, usage: STORAGE | COPY_DST | COPY_SRC });
    const results = device.createBuffer({ size: f32.byteLength, usage: MAP_READ | COPY_DST });
    device.queue.writeBuffer(queries, 0, f32);
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(kernel.pipeline);
    pass.setBindGroup(
      0,
      kernel.bindGroup({ surface: { buffer: this.surface }, queries: { buffer: queries } }),
    );
    pass.dispatchWorkgroups(Math.ceil(points.length / 64));
    pass.end();
    encoder.copyBufferToBuffer(queries, 0, results, 0, f32.byteLength);
    device.queue.submit([encoder.finish()]);
    await results.mapAsync(GPUMapMode.READ);
    u32.set(new Uint32Array(results.getMappedRange()));
    for (const buffer of [queries, results]) buffer.destroy();
    return points.map((_, i) => ({ position: [...f32.subarray(i * 8, i * 8 + 3)], polygon: u32[i * 8 + 3] }));
  }
}
