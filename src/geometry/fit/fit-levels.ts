// In: a character's generated levels. Out: the same levels, with the coverage and mean colour of the full meshes.
//
// Collapsing edges keeps a subset of the vertices, so whatever is convex shrinks, and a far crowd shows the ground
// through it. Each level is therefore drawn in many poses and directions, and after each picture its vertices and normals
// take a step toward the picture of the full meshes: stochastic gradient descent on a few totals.
import { createTimeSlicer } from '../../common/time-slicer.js';
import type { Character, Material, Mesh } from '../../index.js';
import { hasOutfits } from '../outfits.js';
import type { Albedo } from './albedo.js';
import { Difference } from './difference.js';
import { FlatColors } from './flat-colors.js';
import { VertexMover } from './move-vertices.js';
import { Rasterizer } from './rasterizer.js';
import { drawReferences, totalsOf, type Reference } from './reference.js';
import { createSurface, toMesh } from './surface.js';
import { turnNormals } from './turn-normals.js';

export interface GeneratedLevel {
  /** They have no unused vertices. */
  readonly meshes: readonly Mesh[];
  /** Its distance from the full meshes, as a share of the character's size. */
  readonly error: number;
  readonly isProxy: boolean;
  /** See `Batch.normalBend`. */
  readonly normalBend?: number;
}

/**
 * How often a level goes through all the shots, the size of its first step, and whether each mesh is reshaped beside
 * growing as a whole. That would only roughen a simplified level, unless a body has to stay inside its garments.
 */
const SCHEDULES = {
  simplified: { rounds: 1, firstRate: 0.5, reshapes: false },
  dressed: { rounds: 2, firstRate: 0.5, reshapes: true },
  proxy: { rounds: 3, firstRate: 0.7, reshapes: true },
};
/** Steps shrink to this, so that no shot prevails. */
const LAST_RATE = 0.08;
/** Outlines are drawn to the references' own for this share of the steps. The rest only match totals. */
const SHAPING_SHARE = 0.6;
/** A vertex moves by at most this many times its level's error. */
const MAX_MOVE = 2;
/** The shots that suffice for a first look at a level. */
const FEW_SHOTS = 12;
/** A level that is this close to the full meshes is left alone, and so are those finer. */
const TOLERANCE = 0.015;
/** A fitted level whose colour is still off by more is tinted by vertex colours, which cost an attribute. */
const COLOR_TOLERANCE = 0.025;
/** A simplified level whose colour is off by this much has lost whole parts, such as thin limbs. */
const LOST_PARTS = 0.15;

/**
 * @param levels Finest first.
 * @param size The character's size, in model space.
 * @param spare Takes the place of the last level, if that has lost too much of the character.
 */
export async function fitLevels(
  character: Character,
  albedos: ReadonlyMap<Material, Albedo>,
  levels: readonly GeneratedLevel[],
  size: number,
  spare?: GeneratedLevel,
): Promise<GeneratedLevel[]> {
  const fitted = [...levels];
  if (levels.length === 0) return fitted;
  const pause = createTimeSlicer();
  const full = await createSurface(character.meshes, character.meshes, albedos, pause);
  const references = await drawReferences(character, full, size, pause);
  if (references.length === 0) return fitted;
  // With a wardrobe, the colours that a tint would mend are not known until a character is dressed.
  const mayTint = !character.meshes.some(({ material }) => material.colors?.length || material.variants);

  for (let index = levels.length - 1; index >= 0; index--) {
    const level = fitted[index];
    const surface = await createSurface(level.meshes, character.meshes, albedos, pause);
    const picture = new Rasterizer(surface, size);
    const [before, colors] = [new Difference(), level.isProxy ? new FlatColors(picture) : undefined];
    for (const reference of references.slice(0, FEW_SHOTS)) {
      picture.draw(reference.shot, reference.framing);
      before.add(totalsOf(picture), reference);
      colors?.add(reference);
      await pause();
    }
    if (!level.isProxy && before.largest < TOLERANCE) break;
    if (spare && level === levels.at(-1) && before.color > LOST_PARTS) {
      // The next turn fits the spare.
      fitted[index++] = spare;
      continue;
    }
    colors?.choose();

    const schedule = SCHEDULES[level.isProxy ? 'proxy' : hasOutfits(character) ? 'dressed' : 'simplified'];
    const after = await fit(picture, references, schedule, level.error * size, colors, pause);
    const gain = mayTint && after.color > COLOR_TOLERANCE ? after.gain : undefined;
    const meshes = surface.sections.map((section) => toMesh(surface, section, gain));
    fitted[index] = { ...level, meshes, normalBend: picture.normalBend };
  }
  return fitted;
}

/**
 * Changes the picture's surface. Returns the difference that remains.
 *
 * @param error The level's, in model space.
 */
async function fit(
  picture: Rasterizer,
  references: readonly Reference[],
  { rounds, firstRate, reshapes }: (typeof SCHEDULES)['proxy'],
  error: number,
  colors: FlatColors | undefined,
  pause: () => Promise<void>,
): Promise<Difference> {
  const meanArea = references.reduce((sum, { area }) => sum + area / references.length, 0);
  const mover = new VertexMover(picture, error * MAX_MOVE, reshapes);
  const stepCount = references.length * rounds;
  const remaining = new Difference();
  for (let step = 0; step < stepCount; step++) {
    const reference = references[step % references.length];
    const progress = step / stepCount;
    picture.draw(reference.shot, reference.framing);
    const totals = totalsOf(picture);
    if (progress >= 0.5) remaining.add(totals, reference);
    // The proxy mesh's colours are chosen again after the first round, in which its shape settles.
    if (step < references.length) colors?.add(reference);
    if (step === references.length - 1) colors?.choose();

    // A shot counts by what the character covers in it.
    const rate = Math.min((firstRate + (LAST_RATE - firstRate) * progress) * (reference.area / meanArea), 1);
    mover.step(reference, totals, rate, reshapes ? Math.max(1 - progress / SHAPING_SHARE, 0) : 0);
    turnNormals(picture, reference, totals, rate);
    await pause();
  }
  return remaining;
}
