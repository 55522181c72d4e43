// A small three.js model with one of everything that a conversion must carry over.
import * as THREE from 'three/webgpu';

const turn = (x, y, z) => new THREE.Quaternion().setFromEuler(new THREE.Euler(x, y, z)).toArray();

/** A bending column 1.5 m tall in two materials, with a morph, and a rigid hat on its top bone. */
export function columnModel({ materials = defaultMaterials(), indexed = true } = {}) {
  let geometry = new THREE.CylinderGeometry(0.2, 0.25, 1.5, 12, 6).translate(0, 0.75, 0);
  const { position } = geometry.attributes;
  const heights = Array.from({ length: position.count }, (_, vertex) => position.getY(vertex) / 0.75);
  const lower = (height) => Math.min(Math.floor(height), 1);
  const joints = heights.flatMap((height) => [lower(height), lower(height) + 1, 0, 0]);
  const weights = heights.flatMap((height) => [1 - height + lower(height), height - lower(height), 0, 0]);
  const bulge = heights.flatMap((height, vertex) =>
    [position.getX(vertex), 0, position.getZ(vertex)].map((value) => value * (1 - Math.abs(height - 1))),
  );
  geometry.setAttribute('skinIndex', new THREE.Uint16BufferAttribute(joints, 4));
  geometry.setAttribute('skinWeight', new THREE.Float32BufferAttribute(weights, 4));
  geometry.morphAttributes.position = [
    Object.assign(new THREE.Float32BufferAttribute(bulge, 3), { name: 'bulge' }),
  ];
  geometry.morphTargetsRelative = true;
  const corners = geometry.index.count;
  geometry.groups = [0, 1, 2, 3].map((run) => ({
    start: (run * corners) / 4,
    count: corners / 4,
    materialIndex: run % 2,
  }));
  if (!indexed) {
    geometry = geometry.toNonIndexed();
    geometry.morphAttributes.position[0].name = 'bulge';
  }

  const root = new THREE.Group();
  const bones = ['base', 'middle', 'top'].map((name) => Object.assign(new THREE.Bone(), { name }));
  bones.forEach((bone, index) => {
    bone.position.y = index > 0 ? 0.75 : 0;
    (bones[index - 1] ?? root).add(bone);
  });
  const hat = Object.assign(new THREE.Mesh(new THREE.BoxGeometry(0.7, 0.15, 0.4), materials[1]), {
    name: 'hat',
  });
  hat.position.set(0.1, 0.1, 0);
  bones[2].add(hat);
  const body = Object.assign(new THREE.SkinnedMesh(geometry, materials), {
    name: 'body',
    frustumCulled: false,
  });
  root.add(body).updateMatrixWorld(true);
  body.bind(new THREE.Skeleton(bones));
  root.traverse((node) => Object.assign(node, { castShadow: true, receiveShadow: true }));

  const clip = new THREE.AnimationClip('bend', 1, [
    new THREE.QuaternionKeyframeTrack(
      'middle.quaternion',
      [0, 1],
      [...turn(0, 0, 0), ...turn(0.4, 0.5, 1.2)],
    ),
    new THREE.QuaternionKeyframeTrack('top.quaternion', [0, 1], [...turn(0, 0, 0), ...turn(0.8, 0, 0)]),
    new THREE.NumberKeyframeTrack('body.morphTargetInfluences[bulge]', [0, 1], [0, 1]),
  ]);
  return { root, body, hat, bones, clip };
}

function defaultMaterials() {
  return [
    new THREE.MeshStandardMaterial({ color: 0xe07030 }),
    new THREE.MeshPhongMaterial({ color: 0x3070e0 }),
  ];
}

/** Has three.js's own mixer pose a model. */
export function poseModel(root, clip, time) {
  const mixer = new THREE.AnimationMixer(root);
  Object.assign(mixer.clipAction(clip).play(), { time, paused: true });
  mixer.update(0);
  root.updateMatrixWorld(true);
  return root;
}
