import { testKtx2 } from '../adapter-support/ktx2-suite.js';
import { testLevels } from '../adapter-support/levels-suite.js';
import { reader, testShading } from '../adapter-support/shading-suite.js';
import { useEngine } from '../support/engine.js';
import { SIZE } from '../three/pixels.js';
import { useStudio } from './studio.js';

const openStudio = useStudio(useEngine());

const SUN = {
  sun: { direction: [1, 0, 1], color: [1, 1, 1], intensity: 0.8 },
  sky: { ambient: 0 },
  shadows: { cascades: 1, resolution: 1024, distance: 12 },
};

async function open(character, { lod = false, sun = false } = {}) {
  const studio = await openStudio({ size: SIZE, background: [0, 0, 0, 1], ...(sun && SUN) });
  const crowd = await studio.add({ character, animationLod: false }, lod);
  return { crowd, shoot: async () => reader(await studio.shoot()) };
}

testShading(open);
testLevels(open);
testKtx2(open);
