// A character as a list of joints that can be renamed, inserted, removed and given new axes, with its clips and skins
// kept in step. The maths is three.js's, so that it shares nothing with the code under test.
import { createCharacter, createSkeleton } from 'phalanx-gpu';
import { Matrix4, Quaternion, Vector3 } from 'three';

const isUniform = ([x, y, z]) => Math.abs(x - y) + Math.abs(x - z) < 1e-4 * Math.abs(x);

/** A copy of a list of vectors or quaternions, after `change` has edited each in place. */
function mapValues(values, item, change) {
  const width = item.isQuaternion ? 4 : 3;
  const changed = new Float32Array(values.length);
  for (let at = 0; at < values.length; at += width) {
    change(item.fromArray(values, at), at / width);
    item.toArray(changed, at);
  }
  return changed;
}

/** Edits a joint's rest value and all its keys. `change` is told which are a spline's tangents. */
function editPath(joint, path, change) {
  change(joint[path], false);
  for (const track of joint.tracks.filter((other) => other.path === path)) {
    track.values = mapValues(track.values, joint[path].clone(), (value, index) =>
      change(value, track.interpolation === 'cubic' && index % 3 !== 1),
    );
  }
}

/** Puts a rigid transform, or one with a uniform scale, between a joint and its parent. */
function premultiply(joint, matrix) {
  const [offset, rotation, scale] = [new Vector3(), new Quaternion(), new Vector3()];
  matrix.decompose(offset, rotation, scale);
  editPath(joint, 'translation', (value, isTangent) => {
    value.multiply(scale).applyQuaternion(rotation);
    if (!isTangent) value.add(offset);
  });
  editPath(joint, 'rotation', (value) => value.premultiply(rotation));
  editPath(joint, 'scale', (value) => value.multiply(scale));
}

const localMatrix = ({ translation, rotation, scale }) => new Matrix4().compose(translation, rotation, scale);

export class EditableRig {
  /** From the original's model space to this rig's. */
  fromOriginal = new Matrix4();

  /** @param bones Bone name to joint name. */
  constructor(character, bones) {
    const { names, parents, rest } = character.skeleton;
    const boneOf = new Map(Object.entries(bones).map(([bone, name]) => [name, bone]));
    this.original = character;
    this.clips = [...character.clips];
    this.joints = names.map((name, joint) => ({
      name,
      bone: boneOf.get(name),
      translation: new Vector3().fromArray(rest.translations, joint * 3),
      rotation: new Quaternion().fromArray(rest.rotations, joint * 4),
      scale: new Vector3().fromArray(rest.scales, joint * 3),
      tracks: [],
    }));
    this.joints.forEach((joint, index) => (joint.parent = this.joints[parents[index]]));
    for (const clip of this.clips) {
      for (const track of clip.tracks)
        if (track.path !== 'morph') this.joints[track.target].tracks.push({ ...track, clip });
    }
    this.skins = new Map(
      character.meshes.map(({ skin }) => [
        skin,
        Array.from(skin.joints, (joint, entry) => ({
          joint: this.joints[joint],
          inverseBind: new Matrix4().fromArray(skin.inverseBinds, entry * 16),
        })),
      ]),
    );
  }

  bone(name) {
    return this.joints.find(({ bone }) => bone === name);
  }

  children(parent) {
    return this.joints.filter((joint) => joint.parent === parent);
  }

  isWithin(joint, ancestor) {
    return joint !== undefined && (joint === ancestor || this.isWithin(joint.parent, ancestor));
  }

  /** At rest, in model space. */
  matrix(joint) {
    return joint ? this.matrix(joint.parent).multiply(localMatrix(joint)) : new Matrix4();
  }

  position(joint) {
    return new Vector3().setFromMatrixPosition(this.matrix(joint));
  }

  /** Adds a joint that moves with its parent, at a model-space position. */
  add(parent, position, fields) {
    const translation = position.clone().applyMatrix4(this.matrix(parent).invert());
    const [rotation, scale] = [new Quaternion(), new Vector3(1, 1, 1)];
    const joint = { parent, translation, rotation, scale, tracks: [], ...fields };
    this.joints.push(joint);
    return joint;
  }

  /** Adds a joint between `child` and its parent. */
  insertAbove(child, position, fields) {
    const joint = this.add(child.parent, position, fields);
    this.joints.splice(this.joints.indexOf(child), 0, this.joints.pop());
    premultiply(child, localMatrix(joint).invert());
    child.parent = joint;
    return joint;
  }

  /** Gives a joint's children and vertices to its parent. The joint's own motion is lost. */
  dissolve(joint) {
    const local = localMatrix(joint);
    for (const child of this.children(joint)) {
      premultiply(child, local);
      child.parent = joint.parent;
    }
    for (const entry of this.skinEntries(joint)) {
      entry.joint = joint.parent;
      entry.inverseBind.premultiply(local);
    }
    this.joints.splice(this.joints.indexOf(joint), 1);
  }

  /** Rotates a joint's own axes, and moves nothing. A joint that scales unevenly has to keep its axes. */
  turnAxes(joint, rotation) {
    const scales = joint.tracks.filter(({ path }) => path === 'scale');
    const isEven = ({ values }) => values.every((_, at) => at % 3 || isUniform(values.subarray(at, at + 3)));
    if (!isUniform(joint.scale.toArray()) || !scales.every(isEven)) return;
    const undo = new Matrix4().makeRotationFromQuaternion(rotation).invert();
    editPath(joint, 'rotation', (value) => value.multiply(rotation));
    for (const child of this.children(joint)) premultiply(child, undo);
    for (const { inverseBind } of this.skinEntries(joint)) inverseBind.premultiply(undo);
  }

  /** Changes how a joint rests. Clips that left it at rest get a key of the old rotation. */
  setRestRotation(joint, rotation) {
    for (const clip of this.clips) {
      if (joint.tracks.some((track) => track.clip === clip && track.path === 'rotation')) continue;
      const [times, values] = [Float32Array.of(0), Float32Array.from(joint.rotation.toArray())];
      joint.tracks.push({ clip, path: 'rotation', interpolation: 'linear', times, values });
    }
    joint.rotation.copy(rotation);
  }

  /** Multiplies every length. */
  scaleLengths(factor) {
    const scale = new Matrix4().makeScale(factor, factor, factor);
    for (const joint of this.joints) editPath(joint, 'translation', (value) => value.multiplyScalar(factor));
    for (const { inverseBind } of [...this.skins.values()].flat()) inverseBind.premultiply(scale);
    this.fromOriginal.premultiply(scale);
  }

  /** Rotates or uniformly scales the whole model about its origin. */
  transform(matrix) {
    for (const root of this.children(undefined)) premultiply(root, matrix);
    this.fromOriginal.premultiply(matrix);
  }

  skinEntries(joint) {
    return [...this.skins.values()].flat().filter((entry) => entry.joint === joint);
  }

  /** The joints' names must be unique by now. */
  toCharacter() {
    const { morphs, rest, expressions } = this.original.skeleton;
    const skeleton = createSkeleton({
      name: this.original.name,
      joints: this.joints.map(({ name, parent, translation, rotation, scale }) => ({
        name,
        parent: parent?.name,
        translation: translation.toArray(),
        rotation: rotation.toArray(),
        scale: scale.toArray(),
      })),
      morphs: morphs.map((morph, index) => ({ ...morph, weight: rest.morphs[index] })),
      expressions,
    });
    const clips = this.clips.map((original) => {
      const jointTracks = this.joints.flatMap(({ name, tracks }) =>
        tracks.flatMap(({ clip, ...track }) =>
          clip === original ? { ...track, target: skeleton.joint(name) } : [],
        ),
      );
      const morphTracks = original.tracks.filter(({ path }) => path === 'morph');
      return { ...original, skeleton, tracks: [...jointTracks, ...morphTracks] };
    });
    return createCharacter({ skeleton, clips, meshes: this.toMeshes(skeleton) });
  }

  /** The vertices are moved into the new units and axes, as an exporter would write them. */
  toMeshes(skeleton) {
    const toOriginal = this.fromOriginal.clone().invert();
    const skins = new Map();
    for (const [skin, entries] of this.skins) {
      skins.set(skin, {
        joints: Uint32Array.from(entries, ({ joint }) => skeleton.joint(joint.name)),
        inverseBinds: Float32Array.from(
          entries.flatMap(({ inverseBind }) => inverseBind.clone().multiply(toOriginal).elements),
        ),
      });
    }
    const rotation = new Matrix4().extractRotation(this.fromOriginal);
    const moved = (values, matrix) =>
      values && mapValues(values, new Vector3(), (vector) => vector.applyMatrix4(matrix));
    const movedVertices = (part) => ({
      ...part,
      positions: moved(part.positions, this.fromOriginal),
      normals: moved(part.normals, rotation),
    });
    return this.original.meshes.map((mesh) => ({
      ...movedVertices(mesh),
      skeleton,
      skin: skins.get(mesh.skin),
      morphTargets: mesh.morphTargets.map(movedVertices),
    }));
  }
}
