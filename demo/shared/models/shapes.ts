// Smooth surfaces for the demo's generated models, in the form that `createMesh` takes.
import { mat4, quat, vec3, type Mat4 } from 'wgpu-matrix';

export type Vector = number[];

export interface Shape {
  positions: number[];
  normals: number[];
  indices: number[];
}

const NUDGE = 0.002;

/** A grid over u and v from 0 to 1. From outside, u runs to the right and v runs up. */
export function sheet(columns: number, rows: number, point: (u: number, v: number) => Vector): Shape {
  const shape: Shape = { positions: [], normals: [], indices: [] };
  for (let row = 0, at = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++, at++) {
      const [u, v] = [column / columns, row / rows];
      // A pole has no normal of its own, so it borrows one from close by.
      const near = Math.min(Math.max(v, 2 * NUDGE), 1 - 2 * NUDGE);
      const across = vec3.normalize(
        vec3.subtract(point(u + NUDGE, near), point(u - NUDGE, near)).map(enlarge),
      );
      const along = vec3.normalize(
        vec3.subtract(point(u, near + NUDGE), point(u, near - NUDGE)).map(enlarge),
      );
      shape.positions.push(...point(u, v));
      shape.normals.push(...vec3.normalize(vec3.cross(across, along)));
      const above = at + columns + 1;
      if (row < rows && column < columns) shape.indices.push(at, at + 1, above, at + 1, above + 1, above);
    }
  }
  return shape;
}

/** wgpu-matrix treats a very short vector as zero. */
const enlarge = (value: number): number => value * 1e4;

/** Spins an outline of `[radius, y]`, listed from the bottom up, about the Y axis. */
export function lathe(outline: Vector[], sides = 12): Shape {
  const last = outline.length - 1;
  return sheet(sides, last, (u, v) => {
    const index = Math.min(Math.floor(v * last), last - 1);
    const [radius, y] = outline[index].map(
      (from, k) => from + (outline[index + 1][k] - from) * (v * last - index),
    );
    const angle = (u % 1) * 2 * Math.PI;
    return [Math.sin(angle) * radius, y, Math.cos(angle) * radius];
  });
}

export function transform({ positions, normals, indices }: Shape, matrix: Mat4): Shape {
  const forNormals = mat4.transpose(mat4.inverse(matrix));
  return {
    positions: triples(positions).flatMap((point) => [...vec3.transformMat4(point, matrix)]),
    normals: triples(normals).flatMap((normal) => [
      ...vec3.normalize(vec3.transformMat4Upper3x3(normal, forNormals)),
    ]),
    indices,
  };
}

/** @param squareness From 0, an ellipsoid, toward 1, a rounded can. */
export function ball(center: Vector, radii: Vector, sides = 14, squareness = 0): Shape {
  const bulge = (value: number): number => Math.sign(value) * Math.abs(value) ** (1 - squareness);
  const rows = Math.ceil(sides * 0.7);
  const outline = Array.from({ length: rows + 1 }, (_, row) => [
    row % rows && bulge(Math.sin((row / rows) * Math.PI)),
    bulge(-Math.cos((row / rows) * Math.PI)),
  ]);
  return transform(lathe(outline, sides), mat4.scale(mat4.translation(center), radii));
}

/** A rounded bar between two points. */
export function bar(from: Vector, to: Vector, radius: number): Shape {
  const half = vec3.distance(from, to) / 2;
  const rotation = quat.rotationTo([0, 1, 0], vec3.normalize(vec3.subtract(to, from)));
  const shape = ball([0, half, 0], [radius, half, radius], 12, 0.55);
  return transform(shape, mat4.multiply(mat4.translation(from), mat4.fromQuat(rotation)));
}

export function merge(...shapes: Shape[]): Shape {
  return shapes.reduce((all, shape) => ({
    positions: all.positions.concat(shape.positions),
    normals: all.normals.concat(shape.normals),
    indices: all.indices.concat(shape.indices.map((index) => index + all.positions.length / 3)),
  }));
}

export function triples(numbers: number[]): Vector[] {
  return Array.from({ length: numbers.length / 3 }, (_, index) => numbers.slice(index * 3, index * 3 + 3));
}

/** For skinning: the two whole numbers from 0 to `last` on either side of a place, each with its share. */
export function between(place: number, last: number): [index: number, share: number][] {
  const held = Math.min(Math.max(place, 0), last);
  const lower = Math.min(Math.floor(held), last - 1);
  return [
    [lower, lower + 1 - held],
    [lower + 1, held - lower],
  ];
}
