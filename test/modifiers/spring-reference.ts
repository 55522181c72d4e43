// The same rig in three-vrm, built from VRM-style data.
import {
  VRMSpringBoneCollider,
  VRMSpringBoneColliderShapeCapsule,
  VRMSpringBoneColliderShapePlane,
  VRMSpringBoneColliderShapeSphere,
  VRMSpringBoneJoint,
  VRMSpringBoneManager,
} from '@pixiv/three-vrm-springbone';
import { Group, Object3D } from 'three';
import { vector } from './posing.js';

const SHAPES = {
  sphere: VRMSpringBoneColliderShapeSphere,
  capsule: VRMSpringBoneColliderShapeCapsule,
  plane: VRMSpringBoneColliderShapePlane,
};

/** An Object3D per joint, at rest. */
export function threeRig({ names, parents, rest }) {
  const scene = new Group();
  const nodes = names.map((name) => Object.assign(new Object3D(), { name }));
  nodes.forEach((node, joint) => {
    node.position.fromArray(rest.translations, joint * 3);
    node.quaternion.fromArray(rest.rotations, joint * 4);
    node.scale.fromArray(rest.scales, joint * 3);
    (nodes[parents[joint]] ?? scene).add(node);
  });
  scene.updateMatrixWorld();
  return { scene, node: (name) => nodes[names.indexOf(name)] };
}

export function threeSprings({ node }, { chains, colliders = [] }) {
  const shapes = colliders.map(({ shape, joint, ...given }) => {
    const values = Object.entries(given).map(([key, value]) => [key, value.length ? vector(value) : value]);
    const collider = new VRMSpringBoneCollider(new SHAPES[shape](Object.fromEntries(values)));
    node(joint).add(collider);
    return collider;
  });
  const manager = new VRMSpringBoneManager();
  for (const { joints, center } of chains) {
    joints.slice(0, -1).forEach(({ joint, stiffness, damping, gravity, gravityDirection, radius }, index) => {
      const settings = { stiffness, dragForce: damping, gravityPower: gravity, hitRadius: radius };
      settings.gravityDir = vector(gravityDirection).normalize();
      const spring = new VRMSpringBoneJoint(node(joint), node(joints[index + 1].joint), settings, [
        { colliders: shapes },
      ]);
      if (center) spring.center = node(center);
      manager.addJoint(spring);
    });
  }
  manager.setInitState();
  return manager;
}
