// Draws a follower's ordinary meshes on the GPU's joint: a position node replaces the follower's matrix by that joint's.

// A named import that an old release lacks would be a SyntaxError, before the version could be checked.
import * as TSL from 'three/tsl';
import { Matrix4, Object3D, StorageBufferAttribute } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import type { GpuJoint } from '../adapter-support/overlay/followed-joints.js';
import { buildOnImport, needsPreviousPose, wrapBuffer } from './internals.js';
import { memoizeWrapper, withPosition } from './material-proxy.js';
import { elementOf } from './nodes.js';

const { Fn, If, normalLocal, positionLocal, positionPrevious, storage, tangentLocal } = TSL;
const { transformNormal, uniform, vec3, vec4 } = TSL;

export interface GpuJointSource {
  /** Its parent's space is the crowd's. */
  readonly follower: THREE.Object3D;
  find(): GpuJoint | undefined;
}

interface Adoption {
  source: GpuJointSource;
  /** The mesh's own value. */
  readonly frustumCulled: boolean;
}

const adoptions = new WeakMap<object, Adoption>();
const proxiesBySource = new WeakMap<THREE.Material, THREE.Material>();
const sourcesByProxy = new WeakMap<THREE.Material, THREE.Material>();

/** Sets a node for each draw of an adopted mesh whose joint the last pose looked for. Other draws get the node's first value. */
function perDraw<T extends THREE.Node>(
  node: T,
  read: (
    joint: GpuJoint,
    mesh: THREE.Object3D,
    follower: THREE.Object3D,
    renderer: THREE.Renderer,
  ) => unknown,
): T {
  const { value: unbound } = node as T & { value: unknown };
  return node.onObjectUpdate(({ object, renderer }) => {
    const source = adoptions.get(object as object)?.source;
    const joint = source?.find();
    if (!source || !joint) return unbound;
    return read(joint, object as THREE.Object3D, source.follower, renderer as THREE.Renderer);
  });
}

const { matrices, index, meshToJoint, originToMesh } = buildOnImport(() => {
  const placeholder = new StorageBufferAttribute(new Float32Array(16), 16);
  const [first, second, shift] = [new Matrix4(), new Matrix4(), new Matrix4()];
  return {
    matrices: perDraw(storage(placeholder, 'mat4').toReadOnly(), (joint, _mesh, _follower, renderer) =>
      wrapBuffer(renderer, joint.matrices),
    ),
    // The placeholder's one matrix is all zeros, like that of a character that no view sees.
    index: perDraw(uniform(0, 'uint'), (joint) => joint.index),
    meshToJoint: perDraw(uniform(new Matrix4()), (_joint, mesh, follower) =>
      first.copy(follower.matrixWorld).invert().multiply(mesh.matrixWorld),
    ),
    originToMesh: perDraw(uniform(new Matrix4()), ({ origin: [x, y, z] }, mesh, follower) =>
      second
        .copy(mesh.matrixWorld)
        .invert()
        .multiply((follower.parent as THREE.Object3D).matrixWorld)
        .multiply(shift.makeTranslation(x, y, z)),
    ),
  };
});

const onGpuJoint = memoizeWrapper((own) =>
  Fn((builder: THREE.NodeBuilder) => {
    const { geometry, object } = builder;
    // A sprite's position node gives its centre.
    const position = vec3(
      (own as THREE.Node<'vec3'> | null) ?? ('isSprite' in object ? vec3(0) : positionLocal),
    ).toVar();
    const joint = (matrices.element(index) as THREE.Node<'mat4'>).toVar();
    const correction = uniform(new Matrix4()).toVar();
    If(elementOf<'vec4'>(joint, 3).w.notEqual(0), () => {
      correction.assign(originToMesh.mul(joint).mul(meshToJoint));
    });
    if (geometry?.hasAttribute('normal')) normalLocal.assign(transformNormal(normalLocal, correction));
    if (geometry?.hasAttribute('tangent')) tangentLocal.assign(correction.mul(vec4(tangentLocal, 0)).xyz);
    // The gap between the two joints is not motion.
    if (needsPreviousPose(builder)) positionPrevious.assign(correction.mul(vec4(positionPrevious, 1)).xyz);
    return correction.mul(vec4(position, 1)).xyz;
  })(),
);

function proxyOf(source: THREE.Material): THREE.Material {
  if (sourcesByProxy.has(source)) return source;
  if (!proxiesBySource.has(source)) {
    const proxy = withPosition(source, onGpuJoint);
    source.addEventListener('dispose', () => source.dispose.call(proxy));
    // The user can reach this proxy, as the mesh's `material`.
    Object.defineProperties(proxy, {
      clone: { value: () => source.clone() },
      dispose: { value: () => source.dispose() },
    });
    proxiesBySource.set(source, proxy);
    sourcesByProxy.set(proxy, source);
  }
  return proxiesBySource.get(source) as THREE.Material;
}

function replaceMaterials(mesh: THREE.Mesh, replace: (material: THREE.Material) => THREE.Material): void {
  const { material } = mesh;
  // Other meshes may share the list.
  mesh.material = Array.isArray(material) ? material.map((each) => each && replace(each)) : replace(material);
}

/** three.js's GPU-driven pipelines batch meshes without regard to per-object uniforms, but not a mesh with a callback. */
function preventBatching(): void {}

/** Call again whenever the mesh may have another material. Returns the function that undoes it. */
export function drawOnGpuJoint(mesh: THREE.Mesh, source: GpuJointSource): () => void {
  const adoption = adoptions.get(mesh) ?? { source, frustumCulled: mesh.frustumCulled };
  adoption.source = source;
  adoptions.set(mesh, adoption);
  replaceMaterials(mesh, proxyOf);
  // The CPU's matrix would cull it in the wrong place.
  mesh.frustumCulled = false;
  if (mesh.onBeforeRender === Object3D.prototype.onBeforeRender) mesh.onBeforeRender = preventBatching;

  return () => {
    // Another follower may have taken it over.
    if (adoptions.get(mesh)?.source !== source) return;
    adoptions.delete(mesh);
    replaceMaterials(mesh, (material) => sourcesByProxy.get(material) ?? material);
    mesh.frustumCulled = adoption.frustumCulled;
    if (mesh.onBeforeRender === preventBatching) mesh.onBeforeRender = Object3D.prototype.onBeforeRender;
  };
}
