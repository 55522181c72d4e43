// A character that a modifier moves, and something for it to hold.
import { standOnGround } from 'phalanx-gpu';
import { characterFromObject } from 'phalanx-gpu/three';
import * as THREE from 'three/webgpu';
import { columnModel, poseModel } from './model.js';

const grey = new THREE.MeshBasicNodeMaterial({ color: 0x808080 });
export const steel = new THREE.MeshLambertMaterial({ color: 0xc0c0ff });

/** A mesh with a child, which has a list of materials, and a sprite. */
export function sword(length = 1.2) {
  const blade = new THREE.Mesh(new THREE.BoxGeometry(length, 0.12, 0.12).translate(length / 2, 0, 0), steel);
  const guard = new THREE.Mesh(new THREE.BoxGeometry(0.1, 0.5, 0.3), Array(6).fill(steel));
  const glint = new THREE.Sprite(new THREE.SpriteMaterial({ color: 0xffff00 }));
  guard.translateX(0.5).rotateX(0.4);
  glint.translateX(1).scale.setScalar(0.25);
  blade.castShadow = guard.castShadow = true;
  return blade.rotateY(-0.3).add(guard, glint);
}

/** A column on a ramp that only the GPU knows of, and three.js's own model to compare it with. */
export async function onRamp(stage) {
  const { root, clip } = columnModel({ materials: [grey, grey] });
  const ground = { wgsl: 'fn groundHeight(xz: vec2f) -> f32 { return 0.4 * xz.x; }' };
  const modifiers = [standOnGround({ ground, range: 2 })];
  const { crowd, object } = await stage.show(characterFromObject(root, [clip]), {}, { modifiers });
  const id = crowd.spawn();
  crowd.play(id, 'bend', { time: 0.5 });
  const twin = columnModel({ materials: [grey, grey] });
  const own = new THREE.Group().add(poseModel(twin.root, twin.clip, 0.5));
  for (const each of [object, own]) each.rotateY(0.3).scale.setScalar(0.8);
  const moveTo = (x, y = 0.4 * x) => {
    crowd.teleport(id, { position: [x, 0, 0] });
    twin.root.position.set(x, y, 0);
  };
  return { crowd, object, id, own, twin, moveTo };
}
