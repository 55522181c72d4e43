import wgsl from '../../../shaders/modifiers/body/corrective-shapes.wgsl?raw';
import type { MorphBinding } from '../../assets/skeleton.js';
import { checkChoice, checkNumbers, checkOptions, invalidArgument } from '../../common/check.js';
import { readVector, type QuaternionInput } from '../../common/vectors.js';
import { defineModifier, type ModifierOptions, type StructValues } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';

/** A morph or a curve that one joint's angle drives. */
export interface CorrectiveShape {
  joint: string;
  /** Measures the twist about this axis of the joint, from -π to π. Default: the whole angle, from 0 to π. */
  axis?: 'x' | 'y' | 'z';
  /** The local rotation from which the angle is measured. Default: the joint's at rest. */
  from?: QuaternionInput;
  /** Radians: the angles at which the weight is 0 and 1. Ascending or descending. */
  range: readonly [number, number];
  /** Give a morph, a curve, or both. */
  morph?: string;
  curve?: string;
}

export interface CorrectiveShapesOptions extends ModifierOptions {
  shapes: readonly CorrectiveShape[];
}

const AXES = ['x', 'y', 'z'] as const;
/** Radians. The shader divides by a range's length. */
const MIN_RANGE = 1e-4;

/**
 * Sets morphs or curves from the angles of joints, as the earlier modifiers left them. It replaces their animated weights.
 *
 * @example
 * correctiveShapes({ shapes: [{ joint: 'LeftLowerArm', range: [0.5, 2.2], morph: 'elbowBentLeft' }] });
 */
export const correctiveShapes = /* @__PURE__ */ defineModifier<CorrectiveShapesOptions>({
  kind: 'correctiveShapes',
  options: ['shapes'],
  setup({ shapes }, rig) {
    if (!Array.isArray(shapes) || shapes.length === 0)
      throw invalidArgument(rig.operation, 'shapes', 'a list of one or more shapes', shapes);
    const items = Array.from(shapes, (shape, index) => readShape(rig, `shapes[${index}]`, shape));
    return { wgsl, writes: [], rotationOnly: true, lists: { Shape: items.flat() } };
  },
});

/** An item for each morph or curve that the shape drives. */
function readShape(rig: ModifierRig, what: string, shape: CorrectiveShape): StructValues[] {
  const { operation } = rig;
  checkOptions(`${operation}: ${what}`, shape, ['joint', 'axis', 'from', 'range', 'morph', 'curve']);
  const joint = rig.joint(shape.joint, `${what}.joint`);
  const { axis, range, from = rig.skeleton.rest.rotations.subarray(joint * 4, joint * 4 + 4) } = shape;
  if (axis !== undefined) checkChoice(operation, `${what}.axis`, axis, AXES);
  checkNumbers(operation, `${what}.range`, range, 2);
  for (const end of [range[0], range[1]]) rig.number(`${what}.range`, end, axis ? -Math.PI : 0, Math.PI);
  if (Math.abs(range[1] - range[0]) < MIN_RANGE)
    throw invalidArgument(operation, `${what}.range`, 'two different angles', range);
  const rotation = Array.from(readVector(operation, `${what}.from`, from, 'quaternion'));
  const length = Math.hypot(...rotation);
  if (length === 0) throw invalidArgument(operation, `${what}.from`, 'a quaternion', rotation);

  const driver = {
    joint,
    zero: rotation.map((part) => part / length),
    axis: AXES.map((each) => Number(each === axis)),
    range,
  };
  return drivenWeights(rig, what, shape).map(({ morph, weight }) => ({ ...driver, slot: morph, weight }));
}

function drivenWeights(rig: ModifierRig, what: string, { morph, curve }: CorrectiveShape): MorphBinding[] {
  if (morph === undefined && curve === undefined)
    throw rig.error(`${what} drives nothing. Give it a morph or a curve.`);
  const morphs = morph === undefined ? [] : rig.morph(morph);
  const expression = morph !== undefined && rig.skeleton.expressions.has(morph) ? morph : undefined;
  const curves = [...new Set([curve, expression])].filter((name) => name !== undefined);
  return [...morphs, ...curves.map((name) => ({ morph: rig.curve(name), weight: 1 }))];
}
