// In: takes. Out: clips, with tracks for joints and morphs, and curves for every other number that is animated.
import { POSE_FIELD, TRACK_WIDTH, type Clip, type ClipCurve, type Track } from '../../assets/clip.js';
import type { Skeleton } from '../../assets/skeleton.js';
import { isAnimated } from '../../assets/track-keys.js';
import { quote } from '../load-job.js';
import { getPropertyEntries } from './babylon.js';
import type { Morph } from './blend-shapes.js';
import type { FbxDocument, FbxObject } from './document.js';
import type { AnimatedComponent } from './materials.js';
import type { MeshNode } from './meshes.js';
import { isTransformProperty, type Rig } from './rig.js';
import { KeySampler } from './sample-keys.js';
import { isCameraOrLight, type SceneNode } from './scene.js';
import { combine, preparedSignalsOf, type PropertySignals, type Signal } from './signal.js';
import type { Take } from './takes.js';

/** Everything that clips are read from. */
export interface Model {
  readonly document: FbxDocument;
  readonly framesPerSecond: number;
  readonly scene: readonly SceneNode[];
  readonly rig: Rig;
  readonly skeleton: Skeleton;
  readonly meshNodes: readonly MeshNode[];
  readonly materialComponents: readonly AnimatedComponent[];
}

interface NamedSignal {
  readonly name: string;
  readonly rest: number;
  readonly signal: Signal;
}

/** User properties that Maya and 3ds Max add for themselves. */
const TOOL_PROPERTY = /^(lockInfluenceWeights|liw|filmboxTypeID|MaxHandle|currentUVSet)$/;
const VECTOR_TYPE = /^(Vector|Color)/;
const MATERIAL_PROPERTY = /^(Diffuse|Emissive)(Color|Factor)$|^Transparen(tColor|cyFactor)$|^Opacity$/;

/** Blender passes a take "mixamo.com" on as "Armature|mixamo.com|Layer0". */
const isNamed = (take: Take, name: string): boolean => take.name.split('|').includes(name);

/** Mixamo names every take "mixamo.com". */
export function clipName(take: Take, fileName: string): string {
  return take.name === '' || isNamed(take, 'mixamo.com') ? fileName.replace(/(.)\.fbx$/i, '$1') : take.name;
}

/** Mixamo keeps the default take of the scene that was uploaded, which has no keys or only one pose. */
export function isMixamoLeftover(take: Take, { tracks, curves }: Clip, takes: readonly Take[]): boolean {
  const isStill = !curves && !tracks.some(isAnimated);
  return isStill && isNamed(take, 'Take 001') && takes.some((other) => isNamed(other, 'mixamo.com'));
}

export class ClipReader {
  /** What the curves of an object's properties are named after. */
  private readonly owners = new Map<FbxObject, string>();
  private readonly meshNames: Map<FbxObject, string>;

  constructor(private readonly model: Model) {
    const { document, scene, rig, meshNodes } = model;
    this.meshNames = new Map(meshNodes.map(({ node, name }) => [node.object, name]));
    for (const node of scene) {
      const { object } = node;
      if (!isCameraOrLight(node))
        this.owners.set(object, rig.nodes.get(node)?.joint ?? this.meshNames.get(object) ?? object.name);
    }
    for (const object of document.objects.values())
      if (object.kind === 'Material') this.owners.set(object, object.name);
  }

  /** Undefined for an empty take. */
  async read(take: Take, name: string): Promise<Clip | undefined> {
    const { document, framesPerSecond, rig, skeleton, meshNodes } = this.model;
    const { job } = document;
    const { signals, prepare } = preparedSignalsOf(document, take);
    const sampler = new KeySampler(job, take, framesPerSecond);
    const tracks: Track[] = [];
    for await (const motion of rig.motions(signals, prepare)) {
      for (const path of ['translation', 'rotation', 'scale'] as const) {
        if (!motion[path].isKeyed) continue;
        tracks.push({
          path,
          target: skeleton.joint(motion.name),
          ...(await sampler.sample(motion[path], path)),
        });
      }
      await job.pause();
    }
    for (const { node, morphs } of meshNodes) {
      for (const morph of morphs) {
        const weight = morphWeight(signals, node, morph);
        if (weight.isKeyed)
          tracks.push({ path: 'morph', target: morph.index, ...(await sampler.sample(weight, 'morph')) });
      }
    }
    const curves = new Map<string, ClipCurve>();
    for (const { name: curve, rest, signal } of this.curveSignals(take, signals)) {
      if (!curves.has(curve))
        curves.set(curve, { name: curve, rest, ...(await sampler.sample(signal, 'morph')) });
    }
    if (curves.size === 0 && isEmpty(skeleton, tracks)) return undefined;
    const clip = { name, skeleton, duration: sampler.duration, tracks, events: [], markers: [] };
    return curves.size > 0 ? { ...clip, curves: [...curves.values()] } : clip;
  }

  private *curveSignals(take: Take, signals: PropertySignals): Generator<NamedSignal> {
    for (const { name, rest, signalIn } of this.model.materialComponents) {
      const signal = signalIn(signals);
      if (signal.isKeyed) yield { name, rest, signal };
    }
    for (const [object, properties] of take.properties) {
      if (!this.owners.has(object)) continue;
      for (const property of properties.keys()) {
        const isRead =
          object.kind === 'Material' ? MATERIAL_PROPERTY.test(property) : isTransformProperty(property);
        if (!isRead && !TOOL_PROPERTY.test(property)) yield* this.propertySignals(object, property, signals);
      }
    }
  }

  /** `<node>.<property>`, and for a vector or a colour one curve per component. */
  private propertySignals(object: FbxObject, property: string, signals: PropertySignals): NamedSignal[] {
    const { document } = this.model;
    const { type = '', flags = '' } =
      getPropertyEntries(object.record).find(({ name }) => name === property) ?? {};
    const suffixes = !VECTOR_TYPE.test(type)
      ? ['']
      : type.startsWith('Color')
        ? ['.r', '.g', '.b']
        : ['.x', '.y', '.z'];
    const stated = document.numbers(object, property);
    const rest = suffixes.map((_, index) => stated[index] ?? Number(property === 'Visibility'));
    const signal = signals(object, property, rest);
    // To key a node in Maya keys its visibility too.
    const isAtRest =
      signal.curves.length === 0 &&
      rest.every((value, index) => Math.fround(value) === Math.fround(signal.at(0)[index]));
    if (isAtRest && !flags.includes('U')) return [];
    const name = `${this.owners.get(object)}.${property}`;
    if (property === 'Visibility' && this.meshNames.has(object))
      document.job.warn(`Clips cannot hide a mesh. Read the curve ${quote(name)}, and call setPartVisible.`);
    return suffixes.map((suffix, index) => ({
      name: name + suffix,
      rest: rest[index],
      signal: combine([signal], (value) => [value[index]]),
    }));
  }
}

/**
 * 3ds Max gives a model without animation a take with a stray key or two. A pose is not empty even if it is the rest
 * pose, since it may be meant for another file's character.
 */
function isEmpty(skeleton: Skeleton, tracks: readonly Track[]): boolean {
  const isAtRest = ({ path, target, values }: Track): boolean =>
    values.length === TRACK_WIDTH[path] &&
    values.every(
      (value, i) => Math.abs(value - skeleton.rest[POSE_FIELD[path]][target * values.length + i]) < 1e-5,
    );
  return new Set(tracks.map(({ target }) => target)).size < skeleton.jointCount / 4 && tracks.every(isAtRest);
}

/** Version 7.1 animates a property of the geometry that is named after the channel. */
function morphWeight(signals: PropertySignals, { geometry }: SceneNode, morph: Morph): Signal {
  const { channel, restPercent, weightAt } = morph;
  const own = signals(channel, 'DeformPercent', [restPercent]);
  const percent = own.isKeyed ? own : signals(geometry!, channel.name, [restPercent]);
  return combine([percent], ([value]) => [weightAt(value)]);
}
