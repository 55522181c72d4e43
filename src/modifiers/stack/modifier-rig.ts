import type { Character } from '../../assets/character.js';
import { matrixAt, modelMatrices } from '../../assets/pose.js';
import type { Skeleton } from '../../assets/skeleton.js';
import { CurveSlots } from '../../bake/curves/curve-slots.js';
import { checkBoolean, checkNumber, invalidArgument } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import { mat4d, vec3d } from '../../common/math/index.js';
import { readVector, toNumbers, type Vector3Input } from '../../common/vectors.js';

/** What a modifier's `setup` works from: the character, and checks whose messages name the modifier. */
export class ModifierRig {
  readonly character: Character;
  readonly skeleton: Skeleton;
  /** Starts every message, such as `createCrowd: twoBoneIk "reach"`. */
  readonly operation: string;
  /** @internal Whether `morph` or `curve` has been called. */
  namesWeights = false;
  /** @internal True once `setup` has returned. */
  isSetUp = false;
  private readonly matrices;
  private readonly curveSlots: CurveSlots;

  /** @internal */
  constructor(character: Character, operation: string, curveSlots = new CurveSlots(character.skeleton)) {
    this.character = character;
    this.curveSlots = curveSlots;
    this.skeleton = character.skeleton;
    this.operation = operation;
    this.matrices = modelMatrices(this.skeleton.parents, this.skeleton.rest);
  }

  /** Model space: the axis nearest to a humanoid's spine, or else +Y. */
  get up(): number[] {
    return this.axisBetween('Hips', 'Head') ?? [0, 1, 0];
  }

  /** Model space: the axis that a humanoid faces at rest, or else +Z. */
  get forward(): number[] {
    const left = this.axisBetween('RightUpperLeg', 'LeftUpperLeg');
    if (!left) return [0, 0, 1];
    const side = Math.sign(mat4d.determinant(this.restMatrix(this.joint('humanoid:Hips'))));
    const forward = vec3d.scale(vec3d.cross(left, this.up), side);
    return vec3d.length(forward) > 0 ? [...forward] : [0, 0, 1];
  }

  /** Model space: the distance from the origin to the farthest joint at rest. */
  get radius(): number {
    return this.skeleton.names.reduce(
      (max, _, joint) => Math.max(max, Math.hypot(...this.restPosition(joint))),
      0,
    );
  }

  /** A joint's index, by its own name or a humanoid bone's. Throws if there is none. */
  joint(name: string, what = 'the joint'): number {
    if (typeof name !== 'string') throw invalidArgument(this.operation, what, "a joint's name", name);
    return this.skeleton.joint(name, this.operation);
  }

  /** One or more different joints, in the order given. */
  joints(names: readonly string[], what = 'joints'): number[] {
    if (!Array.isArray(names) || names.length === 0)
      throw invalidArgument(this.operation, what, 'a list of one or more joint names', names);
    const joints = names.map((name) => this.joint(name, `each of ${what}`));
    const repeated = joints.find((joint, index) => joints.indexOf(joint) !== index);
    if (repeated !== undefined) throw this.error(`${what} has ${this.quote(repeated)} twice. Name it once.`);
    return joints;
  }

  /**
   * The morphs that a name drives, each with its `morph` for the shader's `morphWeight` and `setMorphWeight`. The name
   * is a morph's, which several meshes may have, or an expression's. Throws if there is neither.
   */
  morph(name: string): { morph: number; weight: number }[] {
    if (typeof name !== 'string') throw invalidArgument(this.operation, 'the morph', "a morph's name", name);
    this.namesWeights = true;
    return this.skeleton.morph(name, this.operation).map(({ morph, weight }) => ({ morph, weight }));
  }

  /** A curve's number for the shader's `curveValue` and `setCurveValue`. The crowd gets the curve if it has no other source. */
  curve(name: string): number {
    if (typeof name !== 'string' || name === '')
      throw invalidArgument(this.operation, 'the curve', "a curve's name", name);
    if (this.isSetUp && !this.curveSlots.byName.has(name))
      throw this.error(
        `the crowd has no curve "${name}". Name it in setup, or in the crowd's curves option.`,
      );
    this.namesWeights = true;
    return this.curveSlots.add(name, true);
  }

  /** Whether `joint` is `ancestor` or one of its descendants. */
  isWithin(ancestor: number, joint: number): boolean {
    while (joint > ancestor) joint = this.skeleton.parents[joint];
    return joint === ancestor;
  }

  /** Every joint from `root` to `tip`, both included. Throws unless the tip is the root or its descendant. */
  chain(root: number, tip: number): number[] {
    const { parents, name } = this.skeleton;
    if (!this.isWithin(root, tip)) {
      const actual = parents[tip] < 0 ? 'is a root' : `hangs on ${this.quote(parents[tip])}`;
      throw this.error(
        `${this.quote(root)} to ${this.quote(tip)} is not a chain: in ${name}, ${this.quote(tip)} ${actual}. Name a descendant of ${this.quote(root)}.`,
      );
    }
    const joints = [tip];
    for (let joint = tip; joint !== root;) joints.push((joint = parents[joint]));
    return joints.reverse();
  }

  /** Column-major, from the joint's space to model space. The identity for -1. */
  restMatrix(joint: number): number[] {
    return [...(joint < 0 ? mat4d.identity() : matrixAt(this.matrices, joint))];
  }

  /** Model space. */
  restPosition(joint: number): number[] {
    return this.restMatrix(joint).slice(12, 15);
  }

  /** A model-space vector in a joint's own space at rest. Zero where a scale of zero leaves no answer. */
  toJointSpace(joint: number, vector: Vector3Input): number[] {
    const local = vec3d.transformMat4Upper3x3(
      Array.from(toNumbers(this.operation, 'the vector', vector, 'vector3', 1)),
      mat4d.inverse(this.restMatrix(joint)),
    );
    return local.every(Number.isFinite) ? [...local] : [0, 0, 0];
  }

  /** A model-space axis of rotation in a joint's own space at rest: of unit length, and reversed by a mirror. */
  toJointAxis(joint: number, axis: Vector3Input): number[] {
    const side = Math.sign(mat4d.determinant(this.restMatrix(joint)));
    const local = this.toJointSpace(joint, axis);
    const length = Math.hypot(...local);
    return length > 0 ? local.map((part) => (part * side) / length) : [1, 0, 0];
  }

  /** Checks an option that is a finite number within a range. */
  number(what: string, value: number, min?: number, max?: number): number {
    return checkNumber(this.operation, what, value, min, max);
  }

  /** Checks an option that is true or false. */
  flag(what: string, value: boolean): boolean {
    return checkBoolean(this.operation, what, value);
  }

  /** Checks an option that is three finite numbers or a vector, and returns the numbers. */
  vector(what: string, value: Vector3Input): number[] {
    return Array.from(readVector(this.operation, what, value, 'vector3'));
  }

  /** Checks an option that is a direction, and returns it at unit length. */
  direction(what: string, value: Vector3Input): number[] {
    const vector = this.vector(what, value);
    const length = Math.hypot(...vector);
    if (length === 0) throw invalidArgument(this.operation, what, 'a direction', value);
    return vector.map((part) => part / length);
  }

  /** A joint's name in quotes, for a message. */
  quote(joint: number): string {
    return `"${this.skeleton.names[joint]}"`;
  }

  /** For a set-up that cannot work. Say what is wrong, and what to do. */
  error(message: string): PhalanxError {
    return new PhalanxError('invalid-modifier', `${this.operation}: ${message}`);
  }

  private axisBetween(from: string, to: string): number[] | undefined {
    const [start, end] = [from, to].map((bone) => this.skeleton.humanoid.get(bone));
    if (start === undefined || end === undefined) return undefined;
    const line = [...vec3d.subtract(this.restPosition(end), this.restPosition(start))];
    const sizes = line.map(Math.abs);
    const longest = sizes.indexOf(Math.max(...sizes));
    return sizes[longest] > 0
      ? line.map((part, axis) => (axis === longest ? Math.sign(part) : 0))
      : undefined;
  }
}
