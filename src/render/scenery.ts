import { asOperation } from '../adapter-support/as-operation.js';
import { checkChoice, checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import { vec3d } from '../common/math/index.js';
import {
  readVector,
  type ColorInput,
  type ColorLike,
  type Vector3Input,
  type Vector3Like,
} from '../common/vectors.js';
import { createHeightfield, type HeightfieldOptions, type WithVectors } from '../index.js';
import { checkVector } from './camera.js';
import { buildTerrain, type Terrain } from './terrain.js';

export interface SunOptions {
  /** Towards the sun, of any length. */
  direction?: ArrayLike<number>;
  /** Linear rgb. */
  color?: ArrayLike<number>;
  /** At 1, a matte surface that faces the sun shows its own colour. Default 1.25. */
  intensity?: number;
}

/** Colours are linear rgb. The sky is seen behind everything, colours the fog, and lights whatever faces it. */
export interface SkyOptions {
  zenith?: ArrayLike<number>;
  horizon?: ArrayLike<number>;
  /** The light that comes up from the ground. */
  bounce?: ArrayLike<number>;
  /** Scales the light from all three colours. Default 0.75. */
  ambient?: number;
}

export interface GroundOptions {
  /** Linear rgb. */
  color?: ArrayLike<number>;
  /** Side of the squares of a faint chequer, in metres. 0 for none. Default 1. */
  tileSize?: number;
  /** The height of the endless flat ground. Default 0, or the lowest point of the heightfield. */
  height?: number;
  /** Hills: the result of `createHeightfield`, or its options. `null` removes them. */
  heightfield?: HeightfieldOptions | null;
}

/** Everything in the picture but the crowds. What is left out keeps its value. */
export interface SceneryOptions {
  sun?: SunOptions;
  sky?: SkyOptions;
  /** Default true. */
  ground?: boolean | GroundOptions;
  /** Metres at which fog hides two thirds of an object. `false` for none. Default 400. */
  fog?: number | false;
  /** Linear rgba to show in place of the sky, which still gives its light. An alpha of 0 shows the page. Default `null`. */
  background?: ArrayLike<number> | null;
  /** Multiplies all light. Default 1. */
  exposure?: number;
  /** 'neutral', the default, rolls off highlights and leaves other colours as they are. */
  toneMapping?: 'neutral' | 'none';
}

/** Options for scenery as calls take them: directions and colours may also be objects. */
export type SceneryInput<Options = SceneryOptions> = WithVectors<Options, Vector3Like | ColorLike>;

/** `SceneryOptions`, checked and complete. Replaced, never edited. */
export interface Scenery {
  readonly toSun: Float64Array;
  readonly sunColor: ArrayLike<number>;
  readonly sunIntensity: number;
  readonly sky: Required<SkyOptions>;
  readonly hasGround: boolean;
  readonly groundColor: ArrayLike<number>;
  readonly tileSize: number;
  readonly groundHeight: number | undefined;
  readonly terrain: Terrain | undefined;
  readonly fog: number | false;
  readonly background: ArrayLike<number> | null;
  readonly exposure: number;
  readonly toneMapping: 'neutral' | 'none';
}

export const SCENERY_OPTIONS = ['sun', 'sky', 'ground', 'fog', 'background', 'exposure', 'toneMapping'];

export const DEFAULT_SCENERY: Scenery = {
  toSun: /* @__PURE__ */ vec3d.normalize([-0.55, 0.68, 0.48]),
  sunColor: [1, 0.92, 0.8],
  sunIntensity: 1.25,
  sky: { zenith: [0.17, 0.36, 0.75], horizon: [0.68, 0.76, 0.84], bounce: [0.34, 0.31, 0.25], ambient: 0.75 },
  hasGround: true,
  groundColor: [0.3, 0.28, 0.23],
  tileSize: 1,
  groundHeight: undefined,
  terrain: undefined,
  fog: 400,
  background: null,
  exposure: 1,
  toneMapping: 'neutral',
};

export function changeScenery(operation: string, old: Scenery, options: SceneryInput): Scenery {
  const { fog = old.fog, background = old.background, exposure = old.exposure } = options;
  return {
    ...old,
    ...changeSun(operation, old, options.sun ?? {}),
    ...(options.ground === undefined ? {} : changeGround(operation, old, options.ground)),
    sky: changeSky(operation, old.sky, options.sky ?? {}),
    fog: fog === false ? fog : checkNumber(operation, 'fog', fog, 0.001),
    background:
      background === null ? null : Array.from(readVector(operation, 'background', background, 'rgba')),
    exposure: checkNumber(operation, 'exposure', exposure, 0),
    toneMapping: checkChoice(operation, 'toneMapping', options.toneMapping ?? old.toneMapping, [
      'neutral',
      'none',
    ]),
  };
}

function copyColor(operation: string, what: string, color: ColorInput): number[] {
  return Array.from(readVector(operation, what, color, 'rgb'));
}

function changeSun(operation: string, old: Scenery, sun: SceneryInput<SunOptions>): Partial<Scenery> {
  checkOptions(`${operation}: sun`, sun, ['direction', 'color', 'intensity']);
  const direction = checkVector(operation, 'sun.direction', (sun.direction ?? old.toSun) as Vector3Input);
  const length = vec3d.length(direction);
  if (length === 0) throw invalidArgument(operation, 'sun.direction', 'longer than 0', sun.direction);
  return {
    toSun: vec3d.divScalar(direction, length),
    sunColor: copyColor(operation, 'sun.color', sun.color ?? old.sunColor),
    sunIntensity: checkNumber(operation, 'sun.intensity', sun.intensity ?? old.sunIntensity, 0),
  };
}

function changeSky(operation: string, old: Scenery['sky'], sky: SceneryInput<SkyOptions>): Scenery['sky'] {
  checkOptions(`${operation}: sky`, sky, Object.keys(old));
  return {
    zenith: copyColor(operation, 'sky.zenith', sky.zenith ?? old.zenith),
    horizon: copyColor(operation, 'sky.horizon', sky.horizon ?? old.horizon),
    bounce: copyColor(operation, 'sky.bounce', sky.bounce ?? old.bounce),
    ambient: checkNumber(operation, 'sky.ambient', sky.ambient ?? old.ambient, 0),
  };
}

function changeGround(
  operation: string,
  old: Scenery,
  ground: boolean | SceneryInput<GroundOptions>,
): Partial<Scenery> {
  if (typeof ground === 'boolean') return { hasGround: ground };
  checkOptions(`${operation}: ground`, ground, ['color', 'tileSize', 'height', 'heightfield']);
  const { height = old.groundHeight, heightfield } = ground;
  const keptTerrain = heightfield === null ? undefined : old.terrain;
  return {
    hasGround: true,
    groundColor: copyColor(operation, 'ground.color', ground.color ?? old.groundColor),
    tileSize: checkNumber(operation, 'ground.tileSize', ground.tileSize ?? old.tileSize, 0),
    groundHeight: height === undefined ? height : checkNumber(operation, 'ground.height', height),
    terrain: heightfield
      ? buildTerrain(asOperation(operation, () => createHeightfield(heightfield)))
      : keptTerrain,
  };
}
