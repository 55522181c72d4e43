import { characterFromObject } from 'phalanx-gpu/three';
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { columnModel } from './model.js';
import { useStage } from './stage.js';

const stage = useStage();

test('overlays and followers are on the joints of far characters, which share their poses', async () => {
  const { root, clip } = columnModel();
  const unseen = new THREE.MeshBasicMaterial({ visible: false });
  const character = characterFromObject(root, [clip]);
  const { crowd, object } = await stage.show(
    character,
    { material: unseen },
    { animationLod: { joints: 0, poses: 0.02 } },
  );
  // At about a metre to a pixel, only the few giants are large enough for poses of their own.
  const camera = new THREE.OrthographicCamera(-5, 195, 195, -5).translateZ(50);
  const ids = Array.from({ length: 46 * 46 }, (_, at) =>
    crowd.spawn({
      position: [(at % 46) * 4.03, Math.floor(at / 46) * 4.03, 0],
      scale: at % 500 === 0 ? 6 : 1,
    }),
  );
  ids.forEach((id, at) => crowd.play(id, 'bend', { time: (at % 4) / 4 }));

  const own = new THREE.Group();
  const addBoth = (chosen, size, color) => {
    const [box, material] = [new THREE.BoxGeometry(size, size, size), new THREE.MeshBasicMaterial({ color })];
    const boxes = new THREE.InstancedMesh(box, material, chosen.length);
    chosen.forEach((id, at) => boxes.setMatrixAt(at, crowd.jointMatrix(id, 'top', new THREE.Matrix4())));
    own.add(boxes);
    return [box, material];
  };
  const chosen = ids.filter((_, at) => at % 20 === 0);
  object.addOverlay(...addBoth(ids, 2, 'white'), { joint: 'top' });
  object.addOverlay(...addBoth(chosen, 3, 'red'), { joint: 'top', ids: chosen });
  const follower = object
    .follow(ids[777], 'top', { gpuJoint: true })
    .add(new THREE.Mesh(...addBoth([ids[777]], 20, 'blue')));
  // Only the GPU's joint can put it back.
  follower.updateMatrix = () => follower.matrix.identity();
  follower.matrixWorldNeedsUpdate = true;

  const scene = Object.assign(new THREE.Scene(), { background: new THREE.Color(0) });
  await stage.expectMatch('far overlays', { scene, camera }, { own, object }, 8000);
  expect(crowd.drawing.pages.length).toBe(2);
});
