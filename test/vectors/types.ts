// Never run: `tsc` checks that calls accept both hosts' classes, and that released types still read as numbers.
import type * as BABYLON from '@babylonjs/core/Maths/math.js';
import * as phalanx from 'phalanx-gpu';
import type { Camera, Renderer, SunOptions } from 'phalanx-gpu/render';
import type * as THREE from 'three';

declare const crowd: phalanx.Crowd, renderer: Renderer, skeleton: phalanx.Skeleton, id: number, ids: number[];
declare const v2: THREE.Vector2 | BABYLON.Vector2, v3: THREE.Vector3 | BABYLON.Vector3;
declare const v4: THREE.Vector4 | BABYLON.Vector4, q: THREE.Quaternion | BABYLON.Quaternion;
declare const color: THREE.Color | BABYLON.Color3 | BABYLON.Color4, matrix: THREE.Matrix4 | BABYLON.Matrix;
declare const euler: THREE.Euler;

crowd.spawn({ position: v3, rotation: q, scale: v3 });
crowd.teleport(ids, { position: [v3, v3], rotation: [q, q] });
crowd.setTint(ids, [color, color]);
crowd.setUserData(ids, v4);
crowd.play(id, 'walk', { velocity: v3 });
crowd.engine.pose({ views: [{ viewProjection: matrix }] });
void crowd.pick({ viewProjection: matrix, pixel: v2, size: v2 });
crowd.modifier('arm').setTarget(ids, [v3, v3]);
crowd.modifier('arm').setRotation(id, q);
crowd.modifier('arm').followJoint(id, 'hand', { offset: v3 });
crowd.modifier('hair').set(id, 'wind', v3);
phalanx.blendSpace2D(['x', 'z'], [[v2, phalanx.clip('walk', { velocity: v3 })]]);
phalanx.aim({ joint: 'arm', axis: v3, target: { position: v3 } });
phalanx.springBones({ chains: ['hair'], wind: v3, colliders: [{ shape: 'capsule', tail: v3, radius: 1 }] });
phalanx.followPose({ leaders: crowd });
phalanx.standOnGround({ ground: { heights: [], columns: 2, origin: v2 } });
phalanx.createSkeleton({ joints: [{ name: 'root', translation: v3, rotation: q, scale: v3 }] });
phalanx.createClip({
  name: 'turn',
  skeleton,
  tracks: [{ joint: 0, path: 'rotation', times: [0], values: [q] }],
});
phalanx.createMesh({ skeleton, positions: [v3], uvs: [v2], colors: [color], material: { baseColor: color } });
renderer.render({ position: v3, target: v3, jitter: v2 });
renderer.setScenery({ sun: { direction: v3, color }, background: color });
renderer.debug.line(v3, v3, color);

// @ts-expect-error Euler angles are not a quaternion.
crowd.spawn({ rotation: euler });
// @ts-expect-error An axis has three parts.
phalanx.aim({ joint: 'arm', axis: v2 });
// @ts-expect-error A position has three parts.
crowd.spawn({ position: v2 });

crowd.position(id, v3) satisfies typeof v3;
crowd.rotation(ids, [q, q]) satisfies (typeof q)[];
crowd.jointMatrix(id, 'hand', matrix) satisfies typeof matrix;
crowd.position(id) satisfies number[];
crowd.position(ids, new Float32Array(6)) satisfies Float32Array;

declare const fields: [
  phalanx.Transform['position'],
  phalanx.View['viewProjection'],
  Camera['target'],
  SunOptions['direction'],
  phalanx.AimOptions['axis'],
  phalanx.SpringCollider['offset'],
  Extract<phalanx.PickQuery, { origin: unknown }>['origin'],
  phalanx.JointOptions['translation'],
  phalanx.MeshOptions['positions'],
  phalanx.TrackOptions['values'],
  phalanx.HeightfieldOptions['origin'],
];
fields satisfies (ArrayLike<number> | undefined)[];
