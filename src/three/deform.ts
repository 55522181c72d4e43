// The position node that morphs, skins and places a vertex, by calling the drawing contract's WGSL.

// A named import that an old release lacks would be a SyntaxError, before the version could be checked.
import * as TSL from 'three/tsl';
import type * as THREE from 'three/webgpu';
import { forPreviousPose, type ContractWgsl } from '../adapter-support/contract-wgsl.js';
import {
  FINE_SKINNING_WGSL,
  isFineSkin,
  SKIN_FUNCTIONS,
  type SkinFunction,
} from '../adapter-support/packed-attributes.js';
import { skinFunctionOf } from './geometry.js';
import { isSolidShadow, needsPreviousPose } from './internals.js';
import {
  ATTRIBUTE,
  elementOf,
  includeContract,
  normalBend,
  origin,
  part,
  previousOrigin,
  record,
} from './nodes.js';

const { attribute, Fn, mat3, normalLocal, positionLocal, positionPrevious, vec3, vec4, wgsl, wgslFn } = TSL;

/** A position and a normal in the first two columns, since TSL cannot take a WGSL struct apart. */
type Vertex = THREE.Node<'mat3'>;
type Step = (vertex: Vertex, ...inputs: THREE.Node[]) => Vertex;

function stepsFor(
  included: THREE.CodeNode,
  adapt = (code: string) => code,
): { morph: Step; skin: Record<SkinFunction, Step>; place: Step } {
  const fine = wgsl(adapt(FINE_SKINNING_WGSL), [included]);
  const step = (name: string, inputs: string, result: string, scale = '1.0'): Step => {
    const call = wgslFn(
      adapt(`fn ${name}Step(record: u32, columns: mat3x3f, ${inputs}) -> mat3x3f {
        let vertex = PhalanxVertex(columns[0], columns[1]);
        let result = ${result};
        return mat3x3f(result.position * ${scale}, result.normal, vec3f());
      }`),
      [isFineSkin(name) ? fine : included],
    ) as unknown as (...nodes: THREE.Node[]) => Vertex;
    return (vertex, ...nodes) => call(record, vertex, ...nodes).toVar();
  };
  const skins = SKIN_FUNCTIONS.map((name) => [
    name,
    step(name, 'joints: vec4u, weights: vec4f', `${name}(record, joints, weights, vertex)`),
  ]);
  return {
    morph: step('phalanxMorph', 'range: vec2u', 'phalanxMorph(record, range, vertex)'),
    skin: Object.fromEntries(skins),
    // A hidden part shrinks to a point, which covers no pixel.
    place: step(
      'phalanxPlace',
      'origin: vec3f, part: u32',
      'phalanxPlace(record, origin, vertex)',
      'f32(!phalanxIsHidden(record, part))',
    ),
  };
}

const column = (vertex: Vertex, index: number): THREE.Node<'vec3'> => elementOf(vertex, index);

/** See `Batch.normalBend`. */
function bentNormal(placed: Vertex): THREE.Node<'vec3'> {
  const { cameraProjectionMatrix, mix, modelViewMatrix } = TSL;
  const isOrthographic = elementOf<'vec4'>(cameraProjectionMatrix, 3).w;
  const inView = mix(
    modelViewMatrix.mul(vec4(column(placed, 0), 1)).xyz.negate(),
    vec3(0, 0, 1),
    isOrthographic,
  );
  const towardEye = modelViewMatrix.transpose().mul(vec4(inView, 0)).xyz.normalize();
  return column(placed, 1).normalize().add(towardEye.mul(normalBend)).normalize();
}

/** @param own The material's own position node. It sees the skinned vertex in model space, as on a SkinnedMesh. */
export function deformNode(contract: ContractWgsl, own: THREE.Node<'vec3'> | null): THREE.Node {
  const included = includeContract(contract);
  const now = stepsFor(included.current);
  const before = stepsFor(included.previous, forPreviousPose);
  const none = vec3(0);

  return Fn((builder: THREE.NodeBuilder) => {
    const geometry = builder.geometry as THREE.BufferGeometry;
    // three.js binds only the attributes that a shader reads. The material's own node may read the normal.
    const hasNormals = geometry.hasAttribute('normal') && (own !== null || !isSolidShadow(builder));
    const bound = mat3(positionLocal, hasNormals ? normalLocal : none, none).toVar();
    const skin = (steps: typeof now): Vertex =>
      steps.skin[skinFunctionOf(geometry)](
        geometry.hasAttribute(ATTRIBUTE.morphRange)
          ? steps.morph(bound, attribute(ATTRIBUTE.morphRange, 'uvec2'))
          : bound,
        attribute(ATTRIBUTE.joints, 'uvec4'),
        geometry.hasAttribute(ATTRIBUTE.weights) ? attribute(ATTRIBUTE.weights, 'vec4') : vec4(1, 0, 0, 0),
      );

    const skinned = skin(now);
    let shaped = skinned;
    if (own) {
      positionLocal.assign(column(skinned, 0));
      if (hasNormals) normalLocal.assign(column(skinned, 1).normalize());
      const position = vec3(own).toVar();
      shaped = mat3(position, hasNormals ? normalLocal : none, none).toVar();
    }
    if (needsPreviousPose(builder)) {
      const earlier = column(skin(before), 0).add(column(shaped, 0).sub(column(skinned, 0)));
      positionPrevious.assign(column(before.place(mat3(earlier, none, none), previousOrigin, part), 0));
    }
    const placed = now.place(shaped, origin, part);
    if (hasNormals) normalLocal.assign(bentNormal(placed));
    return column(placed, 0);
  })();
}
