import { Camera } from '@babylonjs/core/Cameras/camera.js';
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { ShadowGenerator } from '@babylonjs/core/Lights/Shadows/shadowGenerator.js';
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { Color3, Color4 } from '@babylonjs/core/Maths/math.color.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreatePlane } from '@babylonjs/core/Meshes/Builders/planeBuilder.js';
import { Scene } from '@babylonjs/core/scene.js';
import { createWardrobe } from 'phalanx-gpu';
import { acquireGeometry } from 'phalanx-gpu/geometry';
import { SphereGeometry } from 'three';
import { expect, onTestFinished, test, vi } from 'vitest';
import { testKtx2 } from '../adapter-support/ktx2-suite.js';
import { testLevels } from '../adapter-support/levels-suite.js';
import {
  BLACK,
  BLUE,
  expectColor,
  GREEN,
  LEFT,
  picture,
  reader,
  RED,
  RIGHT,
  spawnPair,
  testShading,
  tile,
  WHITE,
} from '../adapter-support/shading-suite.js';
import { forceLevel } from '../geometry/measure-levels.js';
import { puppet } from '../render/studio.js';
import { encodeKtx2, paint } from '../support/ktx2.js';
import { standardMaterial, useStage } from './stage.js';

// With compressed formats, where the adapter has them. The other renderers' tests have none.
const stage = useStage({}, { enableAllFeatures: true });

function frontView(sun = false) {
  const scene = Object.assign(new Scene(stage.babylon), {
    useRightHandedSystem: true,
    clearColor: new Color4(0, 0, 0, 1),
  });
  onTestFinished(() => scene.dispose());
  const camera = new FreeCamera('camera', new Vector3(0, 0, 10), scene);
  Object.assign(camera, {
    mode: Camera.ORTHOGRAPHIC_CAMERA,
    orthoLeft: -2,
    orthoRight: 2,
    orthoBottom: -2,
    orthoTop: 2,
    maxZ: 20,
  });
  camera.setTarget(Vector3.Zero());
  if (!sun) return { scene, shadows: { addShadowCaster() {} } };
  const light = new DirectionalLight('sun', new Vector3(-1, 0, -1), scene);
  Object.assign(light, { position: new Vector3(5, 0, 5), shadowFrustumSize: 10, intensity: 2.5 });
  return {
    scene,
    shadows: Object.assign(new ShadowGenerator(1024, light), {
      bias: 0.004,
      transparencyShadow: true,
      usePercentageCloserFiltering: true,
    }),
  };
}

/** Babylon.js encodes light by a plain power. */
const shoot = async (scene) => reader(await stage.shoot(scene), (value) => value ** 2.2);

async function open(character, { sun, ...options } = {}) {
  const view = frontView(sun);
  return { ...(await stage.show(view, character, options)), shoot: () => shoot(view.scene) };
}

testShading(open);
testLevels(open);
testKtx2(open);

const glowing = (scene) =>
  Object.assign(standardMaterial(scene, 1, 1, 1), { disableLighting: true, emissiveColor: Color3.White() });

test('one StandardMaterial draws parts with different outfits and curves, and other meshes as before', async () => {
  const curves = [
    { curve: 'flash', property: 'emissive', amount: [0, 0, 0.5] },
    { curve: 'gone', property: 'opacity', amount: [-1] },
  ];
  const body = puppet(
    tile({ curves }),
    tile({}, { name: 'hat', centre: [0, 1.2, 0] }),
    tile({}, { name: 'shoe', centre: [0, -1.2, 0] }),
  );
  const character = createWardrobe(body, {
    colors: { felt: { parts: ['hat'], mask: await picture([[WHITE, BLACK]]) } },
    variants: {
      face: { parts: ['tile'], textures: { red: await picture([[RED]]), green: await picture([[GREEN]]) } },
    },
  });
  const view = frontView();
  const material = glowing(view.scene);
  Object.assign(CreatePlane('plain', { size: 0.5, sideOrientation: 2 }, view.scene), { material });
  await shoot(view.scene);
  const { crowd } = await stage.show(view, character, { material });
  const [left, right] = spawnPair(crowd);
  crowd.outfit().setColor(right, 'felt', [0.5, 0.25, 0]);
  crowd.outfit().setVariant(right, 'face', 'green');
  crowd.setCurve(right, 'flash', 1);
  crowd.setCurve(left, 'gone', 0.25);
  const at = await shoot(view.scene);
  expectColor(at(LEFT), [0.75, 0, 0]);
  expectColor(at(RIGHT), [0, 1, 0.5]);
  expectColor(at(RIGHT - 0.25, 1.2), [0.5, 0.25, 0]);
  for (const point of [
    [RIGHT + 0.25, 1.2],
    [RIGHT, -1.2],
    [0, 0],
  ])
    expectColor(at(...point), WHITE);
});

test('a plugin of your own reads a curve, as the manual shows', async () => {
  const view = frontView();
  const material = glowing(view.scene);
  const { crowd } = await stage.show(
    view,
    puppet(tile({ curves: [{ curve: 'lift', property: 'emissive', amount: BLACK }] })),
    { material },
  );
  class Lift extends MaterialPluginBase {
    constructor() {
      super(material, 'Lift', 100, { LIFT_CURVE: 0 }, true, true);
    }
    isCompatible() {
      return true;
    }
    prepareDefines(defines) {
      defines.LIFT_CURVE = crowd.drawing.curves.get('lift');
    }
    getCustomCode(stage) {
      const code = '#ifdef PHALANX\npositionUpdated.y += phalanxCurve(crowdRecord, LIFT_CURVE);\n#endif';
      return stage === 'vertex' ? { CUSTOM_VERTEX_UPDATE_POSITION: code } : null;
    }
  }
  new Lift();
  crowd.setCurve(spawnPair(crowd)[1], 'lift', 1.2);
  const at = await shoot(view.scene);
  for (const [x, y, color] of [
    [LEFT, 0, WHITE],
    [RIGHT, 0, BLACK],
    [RIGHT, 1.2, WHITE],
  ])
    expectColor(at(x, y), color);
});

test('variants and KTX2 textures are drawn again after a device loss', async () => {
  const baseColorTexture = await encodeKtx2(
    paint(8, 8, () => [0, 255, 0, 255]),
    'UASTC',
  );
  const hat = tile({ baseColorTexture }, { name: 'hat', centre: [0, 1.2, 0] });
  const textures = { red: await picture([[RED]]), blue: await picture([[BLUE]]) };
  const view = frontView();
  const character = createWardrobe(puppet(tile(), hat), {
    variants: { face: { parts: ['tile'], textures } },
  });
  const { crowd } = await stage.show(view, character, {
    material: (own) => (own.albedoTexture ? own : glowing(view.scene)),
  });
  crowd.outfit().setVariant(spawnPair(crowd)[1], 'face', 'blue');
  await shoot(view.scene);
  const lost = stage.engine.device;
  lost.destroy();
  await vi.waitUntil(() => stage.engine.device !== lost, { timeout: 60_000 });
  const at = await shoot(view.scene);
  expectColor(at(LEFT), RED);
  expectColor(at(RIGHT), BLUE);
  expectColor(at(RIGHT, 1.2), GREEN);
});

test("a fitted level's tint neither discolours a material of the user's nor makes it blend", async () => {
  const ball = (radius, x, baseColor) => {
    const { attributes, index } = new SphereGeometry(radius, 12, 6).translate(x, 0, 0);
    const material = { baseColor, alphaMode: 'mask' };
    return { joint: 0, positions: attributes.position.array, indices: index.array, material };
  };
  // One tetrahedron stands for both.
  const character = puppet(ball(0.8, 0, [0.5, 0.5, 0.5, 1]), ball(0.5, 1, [0.5, 0, 0, 1]));
  const view = frontView();
  const material = glowing(view.scene);
  const { crowd, mesh } = await stage.show(view, character, { material, lod: { minTriangles: 4 } });
  const { geometry } = await acquireGeometry(crowd);
  expect(geometry.batches.at(-1).colors[1]).toBeLessThan(0.9);
  forceLevel(crowd, geometry, geometry.levels.length - 1);
  crowd.spawn();
  expectColor((await shoot(view.scene))(0), WHITE);
  expect(mesh.getChildMeshes().filter((child) => material.needAlphaBlendingForMesh(child))).toEqual([]);
});

test("a highlight does not take the character's vertex colours", async () => {
  const view = frontView();
  const { crowd, mesh } = await stage.show(
    view,
    puppet(tile({}, { colors: Array(4).fill([1, 0, 0, 1]).flat() })),
  );
  mesh.addHighlight({ material: glowing(view.scene), ids: crowd.spawn() });
  expectColor((await shoot(view.scene))(0), WHITE);
});
