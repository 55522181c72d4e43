// TSL nodes that tell where a character and its joints are.

// A named import that an old release lacks would be a SyntaxError, before the version could be checked.
import * as TSL from 'three/tsl';
import { Matrix4 } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import { forPreviousPose } from '../adapter-support/contract-wgsl.js';
import { checkChoice, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import type { CrowdDrawing } from '../index.js';
import { buildOnImport } from './internals.js';
import { drawingsByMaterial, lookup, origin, record, recordInEitherStage } from './nodes.js';

const { modelWorldMatrix, uniform, vec3, vec4 } = TSL;

type MatrixNode = THREE.Node<'mat4'>;

const MISSING = -1;
const IDENTITY = new Matrix4();
const identity = (): MatrixNode => uniform(IDENTITY);

const CHARACTER_MATRIX = `fn phalanxReadCharacterMatrix(record: u32, origin: vec3f) -> mat4x4f {
  return phalanxCharacterMatrix(record, origin);
}`;
const JOINT_MATRIX = `fn phalanxReadJointMatrix(record: u32, index: i32, bind: mat4x4f) -> mat4x4f {
  if (index < 0) { return bind; }
  return phalanxJointMatrix(record, u32(index), bind);
}`;

/** The functions of joints.wgsl, for this pose and for the one before. */
export const matrixReaders = {
  current: {
    character: lookup(CHARACTER_MATRIX, identity, 'joints'),
    joint: lookup(JOINT_MATRIX, identity, 'joints'),
  },
  previous: {
    character: lookup(forPreviousPose(CHARACTER_MATRIX), identity, 'previousJoints'),
    joint: lookup(forPreviousPose(JOINT_MATRIX), identity, 'previousJoints'),
  },
};

const readPosition = lookup<THREE.Node<'vec3'>>(
  `fn phalanxReadPosition(record: u32, origin: vec3f) -> vec3f {
    return phalanxCharacterPosition(record, origin);
  }`,
  () => vec3(0),
  'joints',
);

/**
 * The character's position in the scene, in the same space as `positionWorld`, in either shader stage.
 *
 * @example
 * material.opacityNode = characterPosition.distance(torch).smoothstep(20, 15);
 */
export const characterPosition: THREE.Node<'vec3'> = buildOnImport(() =>
  modelWorldMatrix
    .mul(vec4(readPosition(record, origin), 1))
    .xyz.toVarying()
    .setInterpolation('flat'),
);

/**
 * The matrix of one of the character's joints as it is drawn, after modifiers, in either shader stage. In a crowd
 * without that joint it is the character's own matrix, with a warning.
 *
 * @param space 'world' is the space of `positionWorld`. 'model' is the one that a crowd's `positionNode` works in.
 * @example
 * const hand = characterJoint('humanoid:RightHand').mul(vec4(0, 0, 0, 1)).xyz;
 * material.emissiveNode = color('orange').mul(positionWorld.distance(hand).smoothstep(0.5, 0));
 */
export function characterJoint(name: string, space: 'world' | 'model' = 'world'): THREE.Node<'mat4'> {
  if (typeof name !== 'string') throw invalidArgument('characterJoint', 'the name', 'some text', name);
  checkChoice('characterJoint', 'space', space, ['world', 'model']);
  // Crowds number their joints differently and may share a material, so each draw sets these uniforms.
  const known = new WeakMap<CrowdDrawing, FoundJoint>();
  const jointOf = (object: THREE.Object3D | null): FoundJoint => {
    const drawing = drawingsByMaterial.get((object as THREE.Mesh).material as THREE.Material);
    if (drawing && !known.has(drawing)) known.set(drawing, findJoint(drawing, name));
    return (drawing && known.get(drawing)) ?? NO_JOINT;
  };
  const index = uniform(MISSING, 'int').onObjectUpdate(({ object }) => jointOf(object).index);
  const bind = uniform(new Matrix4()).onObjectUpdate(({ object }) => jointOf(object).bind);

  const { character, joint } = matrixReaders.current;
  const inModel = joint(recordInEitherStage, index, bind);
  return space === 'model'
    ? inModel
    : modelWorldMatrix.mul(character(recordInEitherStage, origin)).mul(inModel);
}

interface FoundJoint {
  readonly index: number;
  readonly bind: Matrix4;
}

const NO_JOINT: FoundJoint = { index: MISSING, bind: IDENTITY };

function findJoint(drawing: CrowdDrawing, name: string): FoundJoint {
  try {
    const { index, bind } = drawing.joint(name);
    return { index, bind: new Matrix4().fromArray(bind) };
  } catch (error) {
    if (!(error instanceof PhalanxError)) throw error;
    console.warn(error.message.replace('drawing.joint', 'characterJoint'));
    return NO_JOINT;
  }
}
