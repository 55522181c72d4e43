import { checkBoolean, checkInteger, checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import { SCENERY_OPTIONS, type SceneryInput, type SceneryOptions } from './scenery.js';

export interface ShadowOptions {
  /** Shadow maps, each reaching three times as far as the last, from 1 to 4. Each draws its casters again. Default 3. */
  cascades?: number;
  /** Texels along the side of each shadow map. Default 2048. */
  resolution?: number;
  /** Metres from the camera at which shadows end. Default: four times as far as its target, and at least 30. */
  distance?: number;
}

/** The scenery can be changed later, with `setScenery`. The rest is fixed. */
export interface RendererOptions extends SceneryOptions {
  /** Four samples a pixel. Default true. */
  antialias?: boolean;
  /** Default true. */
  shadows?: boolean | ShadowOptions;
  /** Fills `renderer.motionVectors` each frame. It doubles the memory of the crowds' palettes. Default false. */
  motionVectors?: boolean;
  /** Called for a problem that does not stop drawing, such as a texture that cannot be decoded. Default: `console.warn`. */
  onWarning?: (message: string) => void;
}

/** With no cascades, there are no shadows. */
export type ShadowSettings = Required<Omit<ShadowOptions, 'distance'>> & Pick<ShadowOptions, 'distance'>;

export interface RendererSettings {
  readonly sampleCount: number;
  readonly shadows: ShadowSettings;
  readonly hasMotion: boolean;
  readonly warn: (message: string) => void;
}

export const MAX_CASCADES = 4;

export function rendererSettings(
  options: SceneryInput<RendererOptions>,
  device: GPUDevice,
): RendererSettings {
  const operation = 'createRenderer';
  checkOptions(operation, options, [
    'antialias',
    'shadows',
    'motionVectors',
    'onWarning',
    ...SCENERY_OPTIONS,
  ]);
  const { antialias = true, shadows = true, motionVectors = false, onWarning = console.warn } = options;
  const given = typeof shadows === 'boolean' ? {} : shadows;
  checkOptions(`${operation}: shadows`, given, ['cascades', 'resolution', 'distance']);
  const { cascades = 3, resolution = 2048, distance } = given;
  checkInteger(operation, 'shadows.cascades', cascades, 1, MAX_CASCADES);
  checkInteger(operation, 'shadows.resolution', resolution, 16, device.limits.maxTextureDimension2D);
  if (distance !== undefined) checkNumber(operation, 'shadows.distance', distance, 0.001);
  for (const [name, value] of Object.entries({ antialias, motionVectors })) {
    checkBoolean(operation, name, value);
  }
  if (typeof onWarning !== 'function') throw invalidArgument(operation, 'onWarning', 'a function', onWarning);
  return {
    sampleCount: antialias ? 4 : 1,
    shadows: shadows ? { cascades, resolution, distance } : { cascades: 0, resolution: 1 },
    hasMotion: motionVectors,
    warn: onWarning,
  };
}
