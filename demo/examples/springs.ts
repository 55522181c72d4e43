import { springBones } from 'phalanx-gpu';
import { vec3 } from 'wgpu-matrix';
import { GOLD, RED, TEAL } from '../shared/colors.js';
import { slider, toggle } from '../shared/controls.js';
import { BODY_COLLIDERS, CAPE_CHAINS, loadHoplite } from '../shared/models/hoplite.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, run } = await createStage({ distance: 5, yaw: -1.9 });

const crowd = await engine.createCrowd({
  character: await loadHoplite(),
  // A chain is named by its first joint. A collider is a sphere, a plane or, as here, a capsule on a joint:
  // { shape: 'capsule', joint: 'leftUpperLeg', tail: [0, 0.42, 0], radius: 0.12 }
  modifiers: [springBones({ name: 'cape', chains: CAPE_CHAINS, preset: 'cape', colliders: BODY_COLLIDERS })],
});
await renderer.add(crowd);

const ids = crowd.spawnMany(3, { position: [0.4, 0, -1.2, 0, 0, 0.15, -0.4, 0, 1.4] });
crowd.setTint(ids, [...TEAL, ...RED, ...GOLD]);
['idle', 'walk', 'run'].forEach((name, index) => crowd.play(ids[index], name));

const cape = crowd.modifier('cape');
slider('Headwind, m/s', -6, 6, 1.8, (speed) => cape.configure({ wind: [0, 0, -speed] }));
slider('Gusts', 0, 1, 0.7, (gusts) => cape.configure({ gusts }));
toggle('Springs', (isOn) => cape.setActive(ids, isOn));
const showsColliders = toggle('Show colliders');

await run(() => {
  for (const collider of showsColliders.checked ? BODY_COLLIDERS : []) {
    if (collider.shape !== 'capsule' || !collider.joint) continue;
    const matrix = crowd.jointMatrix(ids[0], collider.joint);
    for (const end of [collider.offset ?? [0, 0, 0], collider.tail])
      renderer.debug.sphere(vec3.transformMat4(Array.from(end), matrix), collider.radius);
  }
});
