// What every renderer must do with generated mesh levels.
import { acquireGeometry } from 'phalanx-gpu/geometry';
import { SphereGeometry } from 'three';
import { expect, test } from 'vitest';
import { forceLevel } from '../geometry/measure-levels.js';
import { puppet } from '../render/studio.js';
import { SIZE } from '../three/pixels.js';

/** @param open As for `testShading`. */
export function testLevels(open) {
  test('shadows take a coarser level, and a proxy mesh is lit as brightly as the full mesh', async () => {
    const { attributes, index } = new SphereGeometry(0.12, 24, 12);
    const ball = {
      joint: 0,
      positions: attributes.position.array,
      normals: attributes.normal.array,
      indices: index.array,
    };
    const { crowd, shoot } = await open(puppet({ ...ball, material: { baseColor: [0.3, 0.3, 0.3, 1] } }), {
      lod: { minTriangles: 4, error: 0.002 },
      sun: true,
    });
    const { geometry } = await acquireGeometry(crowd);
    for (let at = 0; at < 36; at++) {
      const rotation = [0, Math.sin(at * 1.2), 0, Math.cos(at * 1.2)];
      crowd.spawn({ position: [(at % 6) * 0.6 - 1.5, Math.floor(at / 6) * 0.6 - 1.5, 0], rotation });
    }
    await shoot();
    const [camera, shadow] = (await crowd.readCounts()).drawnByView;
    const level = camera.indexOf(36);
    expect(shadow.findIndex(Boolean)).toBeGreaterThan(level);

    const brightness = async (shown) => (forceLevel(crowd, geometry, shown), (await shoot())(0, 0, SIZE)[0]);
    expect(geometry.levels.at(-1).triangles).toBe(4);
    const ratio = (await brightness(geometry.levels.length - 1)) / (await brightness(0));
    expect(Math.abs(ratio - 1)).toBeLessThan(0.05);
  });
}
