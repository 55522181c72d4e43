// A VRMA stores expressions as nodes' X translations, and gaze as a node's rotation. Here they become morph
// and eye tracks, which apply to any avatar by name.
import type { Track } from '../../assets/clip.js';
import { matrixAt, modelMatrices } from '../../assets/pose.js';
import { sampleTrack } from '../../assets/sample-clip.js';
import type { Skeleton } from '../../assets/skeleton.js';
import { DEGREE } from '../../common/angles.js';
import { mat4d, quatd, vec3d } from '../../common/math/index.js';
import type { ChannelConverter } from '../gltf/clips.js';
import type { GltfJson } from '../gltf/gltf-json.js';
import type { Keys } from '../gltf/keys.js';
import { column } from '../gltf/rearrange-keys.js';
import type { Rig } from '../gltf/rig.js';
import { addJoint } from './add-joint.js';
import type { LoadJob } from '../load-job.js';
import { USUAL_GAZE_DEGREES } from './look-at.js';
import type { VrmAnimation } from './schema.js';

const GAZE_MORPHS = ['lookLeft', 'lookRight', 'lookDown', 'lookUp'];
const EYES = [
  ['LeftEye', 0.03],
  ['RightEye', -0.03],
] as const;
/** For curves whose shape between keys the conversion would change. */
const SAMPLES_PER_SECOND = 30;
const SAMPLES_PER_RANGE = 1024;

export class VrmaConverter {
  /** Expression name to the node that holds its weight. */
  private readonly expressions = new Map<string, number>();
  private readonly gazeNode: number | undefined;

  constructor(
    private readonly json: GltfJson,
    { expressions, lookAt }: VrmAnimation,
  ) {
    this.gazeNode = json.has('nodes', lookAt.node) ? lookAt.node : undefined;
    for (const [name, { node }] of [...expressions.preset, ...expressions.custom]) {
      const isGaze = this.gazeNode !== undefined && GAZE_MORPHS.includes(name);
      if (name !== '' && !isGaze && !this.expressions.has(name) && json.has('nodes', node))
        this.expressions.set(name, node);
    }
    json.job.spend('morphs', this.expressions.size);
  }

  /** The nodes that only hold data, and are not joints. */
  get dataNodes(): number[] {
    return [...this.expressions.values(), ...(this.gazeNode === undefined ? [] : [this.gazeNode])];
  }

  private get morphNames(): string[] {
    return [...this.expressions.keys(), ...(this.gazeNode === undefined ? [] : GAZE_MORPHS)];
  }

  /** Adds the morphs last, and eyes where there is a gaze but the file has none. */
  extendRig(rig: Rig): void {
    rig.morphs.push(...this.morphNames.map((name) => ({ name })));
    const { humanoid } = rig;
    if (this.gazeNode === undefined || !humanoid?.Head) return;
    for (const [bone, x] of EYES)
      humanoid[bone] ??= addJoint(rig, { name: bone, parent: humanoid.Head, translation: [x, 0.06, 0.06] });
  }

  channelConverter(skeleton: Skeleton): ChannelConverter {
    const firstMorph = skeleton.morphs.length - this.morphNames.length;
    const morphsByNode = new Map<number, number[]>();
    [...this.expressions.values()].forEach((node, index) =>
      morphsByNode.set(node, [...(morphsByNode.get(node) ?? []), firstMorph + index]),
    );
    const { job } = this.json;
    return ({ node, path }, keys) => {
      const morphs = morphsByNode.get(node);
      if (morphs && path === 'translation') return expressionTracks(job, column(keys, 0, 3), morphs);
      if (node === this.gazeNode && path === 'rotation') return gazeTracks(job, skeleton, keys);
      return morphs || node === this.gazeNode ? Promise.resolve([]) : undefined;
    };
  }
}

/** The keys' own times, and enough between them to follow a curve. */
function sampleTimes(job: LoadJob, { interpolation, times }: Keys, trackCount: number): Float32Array {
  const span = interpolation === 'step' ? 0 : times[times.length - 1] - times[0];
  job.spend('keys', (times.length + span * SAMPLES_PER_SECOND) * trackCount);
  if (span === 0) return times;
  const samples = [times[0]];
  for (let key = 1; key < times.length; key++) {
    const interval = times[key] - times[key - 1];
    const steps = Math.round(interval * SAMPLES_PER_SECOND);
    for (let step = 1; step < steps; step++) samples.push(times[key - 1] + (interval * step) / steps);
    samples.push(times[key]);
  }
  return Float32Array.from(samples);
}

async function expressionTracks(job: LoadJob, keys: Keys, morphs: readonly number[]): Promise<Track[]> {
  let track: Track = { path: 'morph', target: 0, ...keys };
  job.spend('tracks', morphs.length);
  if (keys.interpolation === 'cubic' || keys.values.some((weight) => weight < 0 || weight > 1)) {
    const times = sampleTimes(job, keys, 1);
    const values = new Float32Array(times.length);
    await job.inRanges(times.length, SAMPLES_PER_RANGE, (start, end) => {
      for (let key = start; key < end; key++) {
        sampleTrack(track, times[key], values, key);
        values[key] = Math.min(Math.max(values[key], 0), 1);
      }
    });
    track = { ...track, interpolation: keys.interpolation === 'step' ? 'step' : 'linear', times, values };
  }
  return morphs.map((target) => ({ ...track, target }));
}

/** Both forms of gaze, at VRM's usual ranges: an avatar uses whichever form it has. */
async function gazeTracks(job: LoadJob, skeleton: Skeleton, keys: Keys): Promise<Track[]> {
  const gaze: Track = { path: 'rotation', target: 0, ...keys };
  const times = sampleTimes(job, keys, GAZE_MORPHS.length + EYES.length);
  const shared = { interpolation: keys.interpolation === 'step' ? 'step' : 'linear', times } as const;
  const morphs = GAZE_MORPHS.map((_, index): Track => {
    const target = skeleton.morphs.length - GAZE_MORPHS.length + index;
    return { ...shared, path: 'morph', target, values: new Float32Array(times.length) };
  });
  const rest = modelMatrices(skeleton.parents, skeleton.rest);
  const eyes = EYES.flatMap(([bone]) => skeleton.humanoid.get(bone) ?? []).map((target) => {
    const matrix = matrixAt(rest, target);
    const inModel = quatd.fromMat(
      mat4d.scale(
        matrix,
        mat4d.getScaling(matrix).map((scale) => 1 / (scale || 1)),
      ),
    );
    const track: Track = { ...shared, path: 'rotation', target, values: new Float32Array(times.length * 4) };
    return { track, inModel, local: skeleton.rest.rotations.subarray(target * 4, target * 4 + 4) };
  });

  const maxGaze = USUAL_GAZE_DEGREES.input * DEGREE;
  const eyeAngle = USUAL_GAZE_DEGREES.eye * DEGREE;
  const rotation = quatd.identity();
  await job.inRanges(times.length, SAMPLES_PER_RANGE, (start, end) => {
    for (let key = start; key < end; key++) {
      sampleTrack(gaze, times[key], rotation);
      const [x, y, z] = vec3d.transformQuat([0, 0, 1], rotation);
      // As fractions of the widest gaze. A character that faces +Z has its left at +X.
      const left = Math.min(Math.max(Math.atan2(x, z) / maxGaze, -1), 1);
      const down = Math.atan2(-y, Math.hypot(x, z)) / maxGaze;
      [left, -left, down, -down].forEach(
        (weight, index) => (morphs[index].values[key] = Math.max(weight, 0)),
      );
      const eyeRotation = quatd.multiply(
        quatd.fromAxisAngle([0, 1, 0], left * eyeAngle),
        quatd.fromAxisAngle([1, 0, 0], down * eyeAngle),
      );
      for (const { track, inModel, local } of eyes) {
        const inEye = quatd.multiply(quatd.conjugate(inModel), quatd.multiply(eyeRotation, inModel));
        track.values.set(quatd.normalize(quatd.multiply(local, inEye)), key * 4);
      }
    }
  });
  return [...morphs, ...eyes.map(({ track }) => track)];
}
