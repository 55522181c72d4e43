import { PhalanxError } from '../../common/errors.js';
import { BYTES_TO_DETECT, findFormat } from '../detect-format.js';

const MODEL_NAME = /\.(glb|gltf|fbx|vrm|vrma|bvh)$/i;

/** The one model among several files: by their names, or else by their first bytes. */
export async function findModel(files: readonly File[]): Promise<File> {
  // macOS leaves a "._name" beside each file in an archive.
  let models = files.filter(({ name }) => MODEL_NAME.test(name) && !name.startsWith('._'));
  if (models.length === 0) {
    const openings = await Promise.all(
      files.map((file) =>
        file
          .slice(0, BYTES_TO_DETECT)
          .arrayBuffer()
          .catch(() => new ArrayBuffer(0)),
      ),
    );
    models = files.filter((_, index) => findFormat(new Uint8Array(openings[index])));
  }
  if (models.length === 1) return models[0];
  const names = (models.length > 0 ? models : files).slice(0, 8).map(({ name }) => `"${name}"`);
  throw new PhalanxError(
    'invalid-argument',
    `loadCharacter: the files hold ${models.length} models (${names.join(', ')}). Pass one model and its side files.`,
  );
}
