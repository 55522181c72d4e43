// Decides whether an adapter can work with the installed release of three.js or Babylon.js.
// There is no upper limit: a new release is refused only if it lacks something that the adapter uses.
import { PhalanxError } from '../common/errors.js';

/** Versions are written as the renderer's users know them, such as "r186" or "9.37". */
export interface RendererVersions {
  readonly name: string;
  readonly installed: string;
  /** The oldest release that is supported. */
  readonly oldest: string;
  /** What `peerDependencies` declares, with the package's name. */
  readonly range: string;
}

/** Throws 'unsupported' if the installed release is older than the oldest supported one. */
export function checkVersion(operation: string, { name, installed, oldest, range }: RendererVersions): void {
  if (installed.localeCompare(oldest, 'en', { numeric: true }) >= 0) return;
  throw new PhalanxError(
    'unsupported',
    `${operation}: ${name} ${installed} is too old. Phalanx needs ${oldest} or later. Run: npm install "${range}"`,
  );
}

/** For a release within the range that has dropped or changed something that the adapter uses. */
export function missingFeature(
  operation: string,
  { name, installed, oldest }: RendererVersions,
  feature: string,
  options?: ErrorOptions,
): PhalanxError {
  return new PhalanxError(
    'unsupported',
    `${operation}: ${name} ${installed} lacks ${feature}, which Phalanx needs. ` +
      `Update phalanx-gpu, or install an earlier ${name}, no older than ${oldest}.`,
    options,
  );
}
