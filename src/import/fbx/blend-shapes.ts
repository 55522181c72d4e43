// In: a mesh's blend shape channels. Out: morphs, and their weights for a channel's percentage.
//
// A channel may pass through in-between shapes on the way to its full shape. The full shape is one morph, whose weight
// rises evenly. Each in-between is a corrective morph on top, so setting the first alone still looks right.
import type { MorphOptions } from '../../assets/create-skeleton.js';
import { uniqueNames } from '../../common/unique-names.js';
import type { FBXNode } from './babylon.js';
import type { FbxDocument, FbxObject } from './document.js';
import { arrayOf, child, numberAt } from './records.js';
import type { SceneNode } from './scene.js';

export interface Morph extends MorphOptions {
  /** In the skeleton. */
  readonly index: number;
  /** Its offsets are the sum of these shapes', each times a factor. */
  readonly shapes: readonly (readonly [shape: FBXNode, factor: number])[];
  readonly channel: FbxObject;
  /** The channel's percentage at rest. */
  readonly restPercent: number;
  readonly weightAt: (percent: number) => number;
}

/** `node` is the mesh's name in the character, and `firstIndex` the number of morphs before these. */
export function readMorphs(
  document: FbxDocument,
  mesh: SceneNode,
  node: string,
  firstIndex: number,
): Morph[] {
  const morphs = document.children(mesh.geometry!, 'Deformer', 'BlendShape').flatMap((deformer) =>
    document.children(deformer, 'Deformer', 'BlendShapeChannel').flatMap((channel) => {
      // Maya puts the deformer's name in front, as in "blendShape1.jawOpen".
      const prefix = `${deformer.name}.`;
      return readChannel(
        document,
        channel,
        channel.name.slice(channel.name.startsWith(prefix) ? prefix.length : 0),
      );
    }),
  );
  const names = uniqueNames(morphs.map(({ name }, index) => name || String(index)));
  return morphs.map((morph, index) => ({ ...morph, name: names[index], node, index: firstIndex + index }));
}

function readChannel(document: FbxDocument, channel: FbxObject, name: string): Omit<Morph, 'index'>[] {
  const shapes = document.children(channel, 'Geometry', 'Shape');
  document.job.spend('morphs', shapes.length);
  // Blender fills FullWeights with a number per vertex instead.
  const stated = arrayOf(channel.record, 'FullWeights');
  const isStated =
    stated.length === shapes.length &&
    new Set(stated).size === shapes.length &&
    stated.every(Number.isFinite);
  const stops = shapes
    .map(({ record }, index) => ({
      record,
      percent: isStated ? stated[index] : (100 * (index + 1)) / shapes.length,
    }))
    .filter(({ percent }) => percent !== 0)
    .sort((a, b) => a.percent - b.percent);
  const full = stops.at(-1);
  if (!full) return [];
  const percents = [0, ...stops.map(({ percent }) => percent)].sort((a, b) => a - b);
  // Blender writes the percentage only as a record.
  const recorded = numberAt(child(channel.record, 'DeformPercent')) ?? 0;
  const restPercent =
    document.number(channel, 'DeformPercent', 0) || (Math.abs(recorded) < 1e6 ? recorded : 0);
  const morph = (label: string, sum: Morph['shapes'], weightAt: Morph['weightAt']): Omit<Morph, 'index'> => {
    return { name: label, shapes: sum, channel, restPercent, weightAt, weight: weightAt(restPercent) };
  };
  const inBetweens = stops.slice(0, -1).map(({ record, percent }) =>
    morph(
      `${name}@${Number(percent.toFixed(2))}`,
      [
        [record, 1],
        [full.record, -percent / full.percent],
      ],
      (value) => shareOf(percents, percent, value),
    ),
  );
  return [morph(name, [[full.record, 1]], (value) => value / full.percent), ...inBetweens];
}

/** How much of the shape at `own` percent shows at `value` percent. Past either end, the last two shapes extrapolate. */
function shareOf(percents: readonly number[], own: number, value: number): number {
  let upper = 1;
  while (upper < percents.length - 1 && percents[upper] < value) upper++;
  const [from, to] = [percents[upper - 1], percents[upper]];
  const part = (value - from) / (to - from);
  return own === to ? part : own === from ? 1 - part : 0;
}
