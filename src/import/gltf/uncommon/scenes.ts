import { unknownName } from '../../../common/suggest.js';
import type { GltfJson } from '../gltf-json.js';

/** The nodes that the wanted scene lists, by default the file's own. Undefined if every scene is empty. */
export function chooseScene(
  json: GltfJson,
  wanted: string | number | undefined,
): readonly number[] | undefined {
  const scenes = json.list('scenes').map((_, index) => json.get('scenes', index));
  if (wanted !== undefined) {
    const scene = typeof wanted === 'number' ? scenes[wanted] : scenes.find(({ name }) => name === wanted);
    if (scene) return scene.nodes;
    const names = scenes.map(({ name }, index) => name || String(index));
    throw unknownName('loadCharacter', 'scene', String(wanted), json.job.name, names);
  }
  const filled = scenes.filter(({ nodes }) => nodes.length > 0);
  const stated = scenes[json.defaultScene ?? 0];
  const scene = filled.includes(stated) ? stated : filled.at(0);
  if (filled.length > 1) {
    json.job.warn(
      `Of ${filled.length} scenes, scene ${scenes.indexOf(scene!)} was read. The scene option picks another.`,
    );
  }
  return scene?.nodes;
}
