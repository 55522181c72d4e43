import { AdditiveAnimationBlendMode } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import { invalidArgument } from '../../common/check.js';
import { uniqueNames } from '../../common/unique-names.js';
import { createCharacter, type Character } from '../../index.js';
import { convertClip, trackTarget } from './object-clips.js';
import { ObjectCurves } from './object-curves.js';
import { MeshConverter } from './object-meshes.js';
import { isMesh, isSkinned, ObjectRig } from './object-rig.js';

const OPERATION = 'characterFromObject';

/**
 * Makes a character of a model that three.js has loaded. `createCrowdObject` draws it with the model's own
 * materials and textures. The model's present pose becomes the rest pose, its own transform included, so scale an
 * FBX file to metres first. Hidden meshes are left out, and `warnings` lists whatever else was.
 *
 * @param clips Default: `object.animations`, where FBXLoader puts them.
 * @example
 * const gltf = await new GLTFLoader().loadAsync('Knight.glb');
 * const knight = characterFromObject(gltf.scene, gltf.animations);
 */
export function characterFromObject(
  object: THREE.Object3D,
  clips: readonly THREE.AnimationClip[] = object?.animations,
): Character {
  if (object?.isObject3D !== true) {
    throw invalidArgument(OPERATION, 'the object', 'an Object3D, such as gltf.scene', object);
  }
  if (!Array.isArray(clips) || !clips.every((clip) => Array.isArray(clip?.tracks))) {
    throw invalidArgument(OPERATION, 'clips', 'a list of AnimationClips, such as gltf.animations', clips);
  }
  const warnings = new Set<string>();
  const usable = (clips as THREE.AnimationClip[]).filter((clip) => {
    if (clip.blendMode !== AdditiveAnimationBlendMode) return true;
    warnings.add(
      `Left out clip "${clip.name}", which was made additive. Pass its original, and add it in the graph.`,
    );
    return false;
  });
  const targets = usable.flatMap((clip) => clip.tracks.map((track) => trackTarget(object, track)));
  const animated = new Set(targets.flatMap(({ node, movesNode }) => (node && movesNode ? [node] : [])));

  const rig = new ObjectRig(object.name || 'the model', object, findMeshes(object, warnings), animated);
  const converter = new MeshConverter(rig, warnings);
  const names = uniqueNames(usable.map((clip, index) => clip.name || `animation_${index}`));
  const meshes = rig.meshes.flatMap((mesh) => converter.convert(mesh));
  const curves = new ObjectCurves(object, meshes);
  const converted = usable.map((clip, index) =>
    convertClip(rig, curves, object, clip, names[index], warnings),
  );
  const character = createCharacter({
    skeleton: rig.skeleton,
    meshes: curves.buildMeshes(),
    clips: converted,
  });
  return { ...character, warnings: [...warnings] };
}

function findMeshes(object: THREE.Object3D, warnings: Set<string>): THREE.Mesh[] {
  const meshes: THREE.Mesh[] = [];
  const visit = (node: THREE.Object3D): void => {
    if (node.pivot) warnings.add(`Left out the pivot of "${node.name}".`);
    if (isPlainMesh(node)) meshes.push(node);
    else if ('geometry' in node)
      warnings.add(`Left out "${node.name}": it is not a plain or a skinned mesh.`);
    node.children.filter((child) => child.visible).forEach(visit);
  };
  visit(object);
  return meshes;
}

function isPlainMesh(node: THREE.Object3D): node is THREE.Mesh {
  if (!isMesh(node) || 'isInstancedMesh' in node || 'isBatchedMesh' in node) return false;
  const { position, skinIndex, skinWeight } = node.geometry.attributes;
  return Boolean(position && (!isSkinned(node) || (skinIndex && skinWeight && node.skeleton?.bones.length)));
}
