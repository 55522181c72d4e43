import { createNavigation } from 'phalanx-gpu/agents';
import { agentScene } from './scene.js';

/** An `agentScene` on a level, with an agent at each start. `positions()` lists where they are, as [x, y, z] each. */
export async function sceneOn(gpu, level, starts, settings, options) {
  const navigation = await createNavigation(level);
  const scene = await agentScene(gpu, { navigation, settings, ...options });
  const ids = scene.crowd.spawnMany(starts.length, { position: starts.flat() });
  const positions = () => Array.from(ids, (id) => scene.crowd.position(id));
  return { ...scene, navigation, ids, positions };
}
