// A real avatar, whose gaze is by expressions.
import { VRMLoaderPlugin, VRMUtils } from '@pixiv/three-vrm';
import { loadCharacter, retarget } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { expect, test } from 'vitest';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import { cpuCurves, drawnCurves } from './drawn-curves.js';

const gpu = useEngine();
const AVATAR = 'godot-vrm/Godette_vrm_v4.vrm';

describeCorpus(AVATAR, () => {
  test("has a VRMA's expression as a curve", async () => {
    const character = await loadCharacter(corpusSource(AVATAR));
    const motion = await loadCharacter(corpusSource('three-vrm/test.vrma'));
    const [source] = motion.clips;
    const [{ morph }] = motion.skeleton.morph('happy');
    const crowd = await gpu.crowd({ character });
    crowd.clips.add('', (await retarget(motion, character)).clips);
    const id = crowd.spawn();
    crowd.play(id, source.name);
    const weights = [];
    for (let time = 0.25; time < source.duration; time += 0.25) {
      gpu.engine.update(0.25);
      weights.push(sampleClip(source, time).morphs[morph]);
      for (const { happy } of [cpuCurves(crowd, id), await drawnCurves(crowd, id)])
        expect(happy).toBeCloseTo(weights.at(-1), 3);
    }
    expect([Math.max(...weights) > 0.5, crowd.warnings]).toEqual([true, []]);
  });

  test('looks where it does in three-vrm', async () => {
    const character = await loadCharacter(corpusSource(AVATAR));
    const crowd = await gpu.crowd({ character, modifiers: character.modifiers.slice(0, 1) });
    const loader = new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser));
    const { vrm } = (await loader.loadAsync(corpusSource(AVATAR))).userData;
    VRMUtils.rotateVRM0(vrm);
    vrm.scene.updateMatrixWorld();
    const id = crowd.spawn();
    const names = ['lookLeft', 'lookRight', 'lookUp', 'lookDown'];
    for (const target of [new Vector3(0.3, 2, 3), new Vector3(-0.2, 0.5, 2)]) {
      vrm.lookAt.lookAt(target);
      vrm.lookAt.update(0);
      crowd.modifier('gaze').setTarget(id, target);
      gpu.engine.update(0);
      const drawn = await drawnCurves(crowd, id);
      const expected = names.map((name) => vrm.expressionManager.getValue(name));
      expect(expected.filter((weight) => weight > 0.01)).toHaveLength(2);
      expect(names.map((name) => drawn[name])).toEqual(expected.map((weight) => expect.closeTo(weight, 2)));
    }
  });
});
