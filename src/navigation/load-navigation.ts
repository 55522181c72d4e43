import { checkOptions } from '../common/check.js';
import { readNavigation } from './navigation-file.js';
import { Navigation } from './navigation.js';
import { runSliced, type NavigationTaskOptions } from './run-sliced.js';

/**
 * Opens what `navigation.save()` returned, in this release or an earlier one. Leave the bytes as they are until the
 * promise has resolved.
 *
 * @example
 * const navigation = await loadNavigation(await (await fetch('town.nav')).arrayBuffer());
 */
export async function loadNavigation(
  file: ArrayBufferLike | ArrayBufferView,
  options: NavigationTaskOptions = {},
): Promise<Navigation> {
  checkOptions('loadNavigation', options, ['signal', 'onProgress']);
  const { level, navMesh } = await runSliced('loadNavigation', options, (report) =>
    readNavigation(file, report),
  );
  return new Navigation(level, navMesh);
}
