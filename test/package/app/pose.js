import { createEngine, loadCharacter, retarget } from 'phalanx-gpu';

/** @param {string} source */
export async function handPosition(source) {
  const character = await loadCharacter(source);
  const { clips } = await retarget(character, character);
  const engine = await createEngine();
  const crowd = await engine.createCrowd({ character, clips });
  const ids = crowd.spawnMany(100, { position: [5, 0, 0] });
  crowd.play(ids, character.clips.names[0]);
  engine.update(0.5);
  const hand = await crowd.readJoints(ids[99], { joints: ['hand'] });
  engine.destroy();
  return [...hand.subarray(12, 15)];
}
