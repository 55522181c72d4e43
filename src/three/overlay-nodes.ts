// The position nodes of overlays and highlights.

// A named import that an old release lacks would be a SyntaxError, before the version could be checked.
import * as TSL from 'three/tsl';
import { BackSide, Matrix3, Matrix4, Vector3, Vector4 } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import type { ContractWgsl } from '../adapter-support/contract-wgsl.js';
import { billboardAxes, depthBias } from '../adapter-support/overlay/camera-terms.js';
import type { Anchor } from '../adapter-support/overlay/overlay-options.js';
import { deformNode } from './deform.js';
import { buildOnImport, needsPreviousPose } from './internals.js';
import { matrixReaders } from './joint-nodes.js';
import { memoizeWrapper, type NodeWrapper } from './material-proxy.js';
import { origin, previousOrigin, record } from './nodes.js';

const { Fn, normalLocal, positionLocal, positionPrevious, transformNormal, uniform, vec3, vec4 } = TSL;

const cameraToMesh = new Matrix4();

function findCameraToMesh({ object, camera }: THREE.NodeFrame): Matrix4 {
  const meshToWorld = (object as THREE.Object3D).matrixWorld;
  return cameraToMesh
    .copy(meshToWorld)
    .invert()
    .multiply((camera as THREE.Camera).matrixWorld);
}

function findBillboardAxes(frame: THREE.NodeFrame): Matrix3 {
  const axes = cameraToMesh.fromArray(billboardAxes(findCameraToMesh(frame).elements));
  // three.js swaps the faces of a mirrored mesh, so a billboard must be mirrored too, or it would be culled.
  return new Matrix3().setFromMatrix4(axes.scale(new Vector3(Math.sign(axes.determinant()), 1, 1)));
}

function findDepthBias(frame: THREE.NodeFrame): Vector4 {
  const { isOrthographicCamera, near, far } = frame.camera as THREE.OrthographicCamera;
  const { elements } = findCameraToMesh(frame);
  return new Vector4().fromArray(depthBias(elements, isOrthographicCamera ? far - near : undefined));
}

const { axes, bias } = buildOnImport(() => ({
  axes: uniform(new Matrix3()).onObjectUpdate(findBillboardAxes),
  bias: uniform(new Vector4()).onObjectUpdate(findDepthBias),
}));

/**
 * Puts a mesh on each character. The material's own position node sees the mesh's vertex before that.
 *
 * @param isSprite A sprite material takes the centre from its position node, and adds the corners itself.
 */
export function anchorWrapper({ joint, offset, billboard }: Anchor, isSprite: boolean): NodeWrapper {
  const shift = uniform(new Vector3().fromArray(offset));
  const jointInputs = joint && [uniform(joint.index, 'int'), uniform(new Matrix4().fromArray(joint.bind))];
  const anchorIn = (pose: keyof typeof matrixReaders): THREE.Node<'mat4'> => {
    const read = matrixReaders[pose];
    const character = read.character(record, pose === 'current' ? origin : previousOrigin);
    return (jointInputs ? character.mul(read.joint(record, ...jointInputs)) : character).toVar();
  };

  return memoizeWrapper((own) =>
    Fn((builder: THREE.NodeBuilder) => {
      const vertex = vec3((own as THREE.Node<'vec3'> | null) ?? (isSprite ? vec3(0) : positionLocal)).toVar();
      const place = (anchor: THREE.Node<'mat4'>): THREE.Node<'vec3'> =>
        (billboard
          ? anchor.mul(vec4(0, 0, 0, 1)).xyz.add(axes.mul(vertex))
          : anchor.mul(vec4(vertex, 1)).xyz
        ).add(shift);

      const anchor = anchorIn('current');
      if (builder.geometry?.hasAttribute('normal'))
        normalLocal.assign(billboard ? axes.mul(normalLocal) : transformNormal(normalLocal, anchor));
      if (needsPreviousPose(builder)) positionPrevious.assign(place(anchorIn('previous')));
      return place(anchor);
    })(),
  );
}

/** Skins a character's vertex as the crowd does, and moves it just in front of the crowd's own. */
export function highlightWrapper(contract: ContractWgsl): NodeWrapper {
  return memoizeWrapper((own) => {
    const skinned = deformNode(contract, own as THREE.Node<'vec3'> | null) as THREE.Node<'vec3'>;
    // Back faces, as of an outline, must stay behind the character.
    return Fn(({ material }: THREE.NodeBuilder) =>
      material?.side === BackSide ? skinned : skinned.mul(bias.w).add(bias.xyz),
    )();
  });
}
