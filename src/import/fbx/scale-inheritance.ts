// FBX has three ways for a node to inherit scale. A skeleton has only the first.
//
//   Normal         The parent's matrix is applied whole.
//   Componentwise  The parent's scale multiplies the node's own, axis by axis, so the node never shears.
//   Ignored        The parent's own scale is left out, as with Maya's "segment scale compensate".
//
// In the last two, the parent's scale still moves the node. While that scale is uniform, dividing the node's scale by it
// gives the same matrix. Otherwise the parent's joint stays unscaled, and a *scale joint* below it takes the scale, with
// the parent's vertices and its normal children.
import type { LoadJob } from '../load-job.js';
import { nodeScale } from './node-motion.js';
import type { SceneNode } from './scene.js';
import { combine, type PropertySignals, type Signal } from './signal.js';

const [COMPONENTWISE, IGNORED] = [0, 2];
/** Axes that differ by less than this part count as equal. */
const UNIFORM_TOLERANCE = 5e-4;
/** The inverse of a smaller scale is too large for a compressed clip. */
const MIN_INVERTED_SCALE = 0.005;

export function inheritsNormally({ parent, transform }: SceneNode): boolean {
  return !parent || (transform.inheritType !== COMPONENTWISE && transform.inheritType !== IGNORED);
}

export function isComponentwise(node: SceneNode): boolean {
  return !inheritsNormally(node) && node.transform.inheritType === COMPONENTWISE;
}

export function isUniform([x, y, z]: number[]): boolean {
  return Math.max(Math.abs(x - y), Math.abs(x - z)) <= UNIFORM_TOLERANCE * Math.abs(x);
}

/** Each node's total scale: its own, times all that it inherits componentwise. */
export class TotalScales {
  /** The signals whose product is the node's total. A flat list, since a chain of nodes can be too deep to recurse. */
  private readonly factors = new Map<SceneNode | undefined, Signal[]>();
  /** The node whose total multiplies a node's own scale. */
  private readonly sources = new Map<SceneNode | undefined, SceneNode | undefined>();

  constructor(private readonly signals: PropertySignals) {}

  /** Call it for parents before their children. */
  add(node: SceneNode): void {
    const source = isComponentwise(node)
      ? node.parent
      : inheritsNormally(node)
        ? undefined
        : this.sources.get(node.parent);
    const all = [...(this.factors.get(source) ?? []), nodeScale(node, this.signals)];
    const fixed = all.filter(({ curves }) => curves.length === 0);
    this.sources.set(node, source);
    this.factors.set(node, [combine(fixed, product), ...all.filter(({ curves }) => curves.length > 0)]);
  }

  of(node: SceneNode): Signal {
    return combine(this.factors.get(node)!, product);
  }
}

/** The nodes that need a scale joint. `poses` has the rest pose and each take, with the take's start in seconds. */
export async function findScaleJoints(
  job: LoadJob,
  nodes: readonly SceneNode[],
  poses: readonly { signals: PropertySignals; start: number }[],
): Promise<Set<SceneNode>> {
  const parents = new Set(nodes.flatMap((node) => (inheritsNormally(node) ? [] : [node.parent!])));
  const found = new Set<SceneNode>();
  for (const { signals, start } of poses) {
    const totals = new TotalScales(signals);
    for (const node of nodes.filter((other) => parents.has(other))) {
      totals.add(node);
      const { at, curves } = totals.of(node);
      const times = [0, ...new Set(curves.flatMap(({ keys }) => keys.map(({ time }) => time - start)))];
      await job.inRanges(times.length, 256, (first, end) => {
        const scales = times.slice(first, end).map((time) => at(time));
        if (scales.some((scale) => !isUniform(scale) || Math.abs(scale[0]) < MIN_INVERTED_SCALE))
          found.add(node);
      });
    }
  }
  return found;
}

function product(...scales: number[][]): number[] {
  return scales.reduce((total, scale) => total.map((value, i) => value * scale[i]), [1, 1, 1]);
}
