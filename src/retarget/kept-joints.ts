// Tails, capes and sockets play no bone, yet two rigs may share them by name.
import { TRACK_WIDTH, type Track } from '../assets/clip.js';
import { quatd, vec3d } from '../common/math/index.js';
import { isWithin } from '../humanoid/joint-tree.js';
import type { RigProfile } from '../humanoid/profile.js';
import { restValue, type Rotation, type Vector } from './posture.js';
import type { Stance } from './rig.js';

/** How a source joint's local values become its namesake's. */
export interface KeptJoint {
  readonly source: number;
  readonly target: number;
  /** A rotation `q` becomes `pre · q · post`. */
  readonly pre: Rotation;
  readonly post: Rotation;
  /** A translation `t` becomes `shift + stretch · pre · t`. */
  readonly shift: Vector;
  readonly stretch: number;
  /** A scale is multiplied by this. */
  readonly growth: Vector;
}

const areAlike = (a: Float64Array, b: Float64Array, degrees: number): boolean =>
  Math.abs(quatd.dot(a, b)) > Math.cos((degrees * Math.PI) / 360);

/** The target joints, other than `moved` and those above the body, that the source has under the same parent. */
export function keptJoints(
  profile: RigProfile,
  from: Stance,
  to: Stance,
  scale: number,
  moved: readonly number[],
): KeptJoint[] {
  const [source, target] = [from.rig.skeleton, to.rig.skeleton];
  const sourceByName = new Map(source.names.map((name, joint) => [name, joint]));
  const sameBone = new Map([...to.rig.bones].map(([bone, joint]) => [joint, from.rig.bones.get(bone)]));
  const body = to.rig.bones.get(profile.body)!;

  return target.names.flatMap((name, joint) => {
    const twin = sourceByName.get(name);
    if (twin === undefined || moved.includes(joint) || isWithin(target.parents, body, joint)) return [];
    const [twinParent, parent] = [source.parents[twin], target.parents[joint]];
    if (source.names[twinParent] !== target.names[parent] && sameBone.get(parent) !== twinParent) return [];

    const rests = (path: Track['path']): Float64Array[] => [
      Float64Array.from(restValue(source, { path, target: twin })),
      Float64Array.from(restValue(target, { path, target: joint })),
    ];
    const [twinRotation, rotation] = rests('rotation');
    const [twinAxes, axes] = [from.neutral[twinParent], to.neutral[parent]];
    // Rigs that evidently share their axes share their keys exactly.
    const sharesAxes = parent < 0 || (areAlike(twinRotation, rotation, 1) && areAlike(twinAxes, axes, 30));
    const pre = sharesAxes ? quatd.identity() : quatd.multiply(quatd.conjugate(axes), twinAxes);
    const unit = ({ reference }: Stance, of: number): number => Math.abs(reference.scales[of]?.[0] ?? 1) || 1;
    const stretch = (scale * unit(from, twinParent)) / unit(to, parent);
    const [twinTranslation, translation] = rests('translation');
    const [twinScale, ownScale] = rests('scale');
    return {
      source: twin,
      target: joint,
      pre,
      post: quatd.multiply(quatd.conjugate(quatd.multiply(pre, twinRotation)), rotation),
      shift: vec3d.addScaled(translation, vec3d.transformQuat(twinTranslation, pre), -stretch),
      stretch,
      growth: ownScale.map((own, axis) => (twinScale[axis] === 0 ? 1 : own / twinScale[axis])),
    };
  });
}

/** A joint's track, with its own times and interpolation, for the joint's namesake. */
export function keepTrack(track: Track, { target, pre, post, shift, stretch, growth }: KeptJoint): Track {
  const width = TRACK_WIDTH[track.path];
  const values = new Float32Array(track.values.length);
  const value = new Float64Array(width);
  for (let at = 0; at < values.length; at += width) {
    for (let i = 0; i < width; i++) value[i] = track.values[at + i];
    if (track.path === 'rotation') quatd.multiply(quatd.multiply(pre, value, value), post, value);
    else if (track.path === 'scale') vec3d.multiply(value, growth, value);
    else {
      vec3d.scale(vec3d.transformQuat(value, pre, value), stretch, value);
      const isTangent = track.interpolation === 'cubic' && (at / width) % 3 !== 1;
      if (!isTangent) vec3d.add(value, shift, value);
    }
    values.set(value, at);
  }
  return { ...track, target, values };
}
