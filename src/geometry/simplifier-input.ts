import type { MeshoptSimplifier } from 'meshoptimizer/simplifier';
import type { Mesh } from '../index.js';
import { restPositions } from './rest-positions.js';

export type Simplifier = typeof MeshoptSimplifier;

/** One mesh as meshoptimizer wants it. Vertices keep their numbers. */
export interface SimplifierInput {
  /** Model space, at rest. */
  readonly positions: Float32Array;
  /** Per vertex, a value for each of `weights`: what should not change when an edge collapses. */
  readonly attributes: Float32Array;
  readonly weights: number[];
  /** Per vertex, meshoptimizer's flags: set where the texture or the colour jumps. */
  readonly seams: Uint8Array;
}

interface Channel {
  readonly values: Float32Array;
  readonly width: number;
  /** A change of 1 across an edge counts as an error of this share of the edge's length. */
  readonly weight: number;
  readonly makesSeams?: boolean;
}

const PROTECT_SEAM = 2;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

export function prepareMesh(simplifier: Simplifier, mesh: Mesh): SimplifierInput {
  const positions = restPositions(mesh);
  const channels = channelsOf(simplifier, mesh);
  const weights = channels.flatMap(({ width, weight }) => new Array<number>(width).fill(weight));
  const attributes = new Float32Array((positions.length / 3) * weights.length);
  let column = 0;
  for (const { values, width } of channels) {
    for (let at = 0; at < values.length; at++)
      attributes[Math.floor(at / width) * weights.length + column + (at % width)] = values[at];
    column += width;
  }
  const seams = findSeams(simplifier.generatePositionRemap(positions, 3), channels);
  return { positions, attributes, weights, seams };
}

function channelsOf(simplifier: Simplifier, mesh: Mesh): Channel[] {
  const { normals, uvs, colors, morphTargets, material } = mesh;
  const channels: Channel[] = [{ values: skinSignatures(mesh), width: 3, weight: 0.25 }];
  if (normals) channels.push({ values: normals, width: 3, weight: 0.15 });
  if (uvs && (material.baseColorTexture || material.variants || material.colors?.some(({ mask }) => mask)))
    channels.push({ values: uvs, width: 2, weight: 1, makesSeams: true });
  else if (uvs) channels.push({ values: uvs, width: 2, weight: 0.05 });
  if (colors) channels.push({ values: colors, width: 4, weight: 0.5, makesSeams: true });
  if (morphTargets.length > 0) {
    const extent = simplifier.getScale(mesh.positions, 3) || 1;
    channels.push({ values: morphReach(mesh), width: 1, weight: 2 / extent });
  }
  return channels;
}

/** Gives each joint a direction far from its neighbours', and blends those, so that a bend shows as a change. */
function skinSignatures({ joints, weights }: Mesh): Float32Array {
  const signatures = new Float32Array((weights.length / 4) * 3);
  for (let influence = 0; influence < weights.length; influence++) {
    if (weights[influence] === 0) continue;
    const height = ((joints[influence] * Math.SQRT2) % 1) * 1.6 - 0.8;
    const around = joints[influence] * GOLDEN_ANGLE;
    const radius = Math.sqrt(1 - height * height) * weights[influence];
    const at = (influence >> 2) * 3;
    signatures[at] += Math.cos(around) * radius;
    signatures[at + 1] += height * weights[influence];
    signatures[at + 2] += Math.sin(around) * radius;
  }
  return signatures;
}

/** Per vertex, the farthest that any morph moves it. */
function morphReach({ positions, morphTargets }: Mesh): Float32Array {
  const squares = new Float32Array(positions.length / 3);
  for (const { positions: offsets } of morphTargets) {
    for (let vertex = 0, at = 0; vertex < squares.length; vertex++, at += 3)
      squares[vertex] = Math.max(
        squares[vertex],
        offsets[at] ** 2 + offsets[at + 1] ** 2 + offsets[at + 2] ** 2,
      );
  }
  return squares.map(Math.sqrt);
}

/** @param firstAtPosition Per vertex, the first vertex with its position. */
function findSeams(firstAtPosition: Uint32Array, channels: Channel[]): Uint8Array {
  const differ = ({ values, width }: Channel, a: number, b: number): boolean => {
    for (let i = 0; i < width; i++) if (values[a * width + i] !== values[b * width + i]) return true;
    return false;
  };
  const seams = new Uint8Array(firstAtPosition.length);
  firstAtPosition.forEach((first, vertex) => {
    if (first !== vertex && channels.some((channel) => channel.makesSeams && differ(channel, first, vertex)))
      seams[vertex] = seams[first] = PROTECT_SEAM;
  });
  return seams;
}
