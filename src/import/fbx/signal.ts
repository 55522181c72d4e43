// A signal is some numbers as a function of a clip's time. FBX animates Euler angles, pivots and layers, while a clip has
// quaternions and no layers. So each track is first written as a function of the file's properties, and then sampled.
import { quote } from '../load-job.js';
import { evaluateLayeredChannel, type FBXCurveData, type FBXCurveNodeData, type Vec3 } from './babylon.js';
import type { FbxDocument, FbxObject } from './document.js';
import { CHANNELS, type CurveReader, type Take } from './takes.js';

export interface Signal {
  /** `time` is in seconds from the clip's start. Do not change the result. */
  readonly at: (time: number) => number[];
  /** Whether the take has keys for it, even if they are all equal. */
  readonly isKeyed: boolean;
  /** The curves that change it, on the file's timeline. None if it is constant. */
  readonly curves: readonly FBXCurveData[];
}

/** Gives a property's three components in some take, or at rest. `rotationOrder` is for blending Euler angles. */
export type PropertySignals = (
  object: FbxObject,
  property: string,
  rest: number[],
  rotationOrder?: number,
) => Signal;

/** Exporters that bake every frame leave rounding errors of about this part of a value. */
const NOISE = 1e-6;

export function constant(value: number[], isKeyed = false): Signal {
  return { at: () => value, isKeyed, curves: [] };
}

export function combine(inputs: readonly Signal[], compute: (...values: number[][]) => number[]): Signal {
  const at = (time: number): number[] => compute(...inputs.map((input) => input.at(time)));
  const isKeyed = inputs.some((input) => input.isKeyed);
  const curves = [...new Set(inputs.flatMap((input) => input.curves))];
  return curves.length === 0 ? constant(at(0), isKeyed) : { at, isKeyed, curves };
}

export const AT_REST: PropertySignals = (_object, _property, rest) => constant(rest);

/**
 * As `signalsOf`, with a function that makes one object's curves ahead and pauses between them. To make all nine of a
 * joint at once would block the page in a long motion capture.
 */
export function preparedSignalsOf(
  document: FbxDocument,
  take: Take,
): { signals: PropertySignals; prepare: (object: FbxObject) => Promise<void> } {
  const prepared = new Map<CurveReader, FBXCurveData>();
  const prepare = async (object: FbxObject): Promise<void> => {
    prepared.clear();
    for (const { curveReaders } of [...(take.properties.get(object)?.values() ?? [])].flat()) {
      for (const read of curveReaders) {
        prepared.set(read, read());
        await document.job.pause();
      }
    }
  };
  return { prepare, signals: signalsOf(document, take, (read) => prepared.get(read) ?? read()) };
}

export function signalsOf(
  { job }: FbxDocument,
  take: Take,
  curveOf = (read: CurveReader): FBXCurveData => read(),
): PropertySignals {
  const weightCurves = take.layers.flatMap(({ weightCurve }, index) => (index > 0 && weightCurve) || []);
  return (object, property, rest, rotationOrder = 0) => {
    const layers = take.properties.get(object)?.get(property);
    if (!layers) return constant(rest);
    // The type chooses how layers are blended. 'T' is by plain sums.
    const type = property === 'Lcl Rotation' ? 'R' : property === 'Lcl Scaling' ? 'S' : 'T';
    const restVector = CHANNELS.map((_, index) => rest[index] ?? 0) as Vec3;
    const curveNodes = layers.map(({ layerIndex, defaults, curveReaders }): FBXCurveNodeData => {
      const neutral =
        take.layers[layerIndex].blend.additive && layerIndex > 0 ? Number(type === 'S') : undefined;
      const defaultValues = restVector.map((value, index) => defaults[index] ?? neutral ?? value) as Vec3;
      return { type, targetModelId: object.id, layerIndex, defaultValues, curves: curveReaders.map(curveOf) };
    });
    const curves = [...curveNodes.flatMap((node) => node.curves), ...weightCurves];
    if (!curves.every(isInOrder))
      throw job.damaged(
        `in ${quote(take.name)}, the keys of ${quote(`${object.name}.${property}`)} are out of order`,
      );
    const at = (time: number): Vec3 =>
      evaluateLayeredChannel(curveNodes, take.layers, type, restVector, rotationOrder, take.start + time);
    const changing = curves.filter((curve) => !isFlat(curve));
    return changing.length === 0 ? constant(at(0), true) : { at, isKeyed: true, curves: changing };
  };
}

function isInOrder({ keys }: FBXCurveData): boolean {
  return keys.every(({ time }, index) => time >= (keys[index - 1]?.time ?? -Infinity));
}

function isFlat({ keys }: FBXCurveData): boolean {
  const tolerance = NOISE * Math.abs(keys[0].value);
  return keys.every(
    ({ value, leftDy, rightDy }) =>
      Math.max(Math.abs(value - keys[0].value), Math.abs(leftDy), Math.abs(rightDy)) <= tolerance,
  );
}
