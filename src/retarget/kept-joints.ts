// Tails, capes and sockets play no bone of the profile. Where both rigs have such a joint, its tracks are kept.
import { TRACK_WIDTH, type Track } from '../assets/clip.js';
import { quatd, vec3d } from '../common/math/index.js';
import { isWithin } from '../humanoid/joint-tree.js';
import type { RigProfile } from '../humanoid/profile.js';
import { restValue, type Rotation, type Vector } from './posture.js';
import type { Stance } from './rig.js';

/** How a source joint's local values become those of the target joint of the same name. */
export interface KeptJoint {
  readonly source: number;
  readonly target: number;
  /** A rotation `q` becomes `pre · q · post`. */
  readonly pre: Rotation;
  readonly post: Rotation;
  /** A translation `t` becomes `shift + translationScale · pre · t`. */
  readonly shift: Vector;
  readonly translationScale: number;
  /** A scale is multiplied by this. */
  readonly scaleFactor: Vector;
}

const areAlike = (a: Float64Array, b: Float64Array, degrees: number): boolean =>
  Math.abs(quatd.dot(a, b)) > Math.cos((degrees * Math.PI) / 360);

/** The target joints, other than `moved` and the body's ancestors, that the source has under the same parent. */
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
    const match = sourceByName.get(name);
    if (match === undefined || moved.includes(joint) || isWithin(target.parents, body, joint)) return [];
    const [matchParent, parent] = [source.parents[match], target.parents[joint]];
    if (source.names[matchParent] !== target.names[parent] && sameBone.get(parent) !== matchParent) return [];

    const rests = (path: Track['path']): Float64Array[] => [
      Float64Array.from(restValue(source, { path, target: match })),
      Float64Array.from(restValue(target, { path, target: joint })),
    ];
    const [matchRotation, rotation] = [
      from.reference.local.rotations[match],
      to.reference.local.rotations[joint],
    ];
    const [matchAxes, axes] = [from.neutral[matchParent], to.neutral[parent]];
    // Rigs that evidently share their axes share their keys exactly.
    // A reference pose in mid-action says nothing against that.
    const isUnknown = (from.isPosed || to.isPosed) && areAlike(matchAxes, axes, 30);
    const sharesAxes =
      parent < 0 || isUnknown || (areAlike(matchRotation, rotation, 1) && areAlike(matchAxes, axes, 30));
    const pre = sharesAxes ? quatd.identity() : quatd.multiply(quatd.conjugate(axes), matchAxes);
    const unit = ({ reference }: Stance, of: number): number => Math.abs(reference.scales[of]?.[0] ?? 1) || 1;
    const translationScale = (scale * unit(from, matchParent)) / unit(to, parent);
    const [matchTranslation, translation] = rests('translation');
    const [matchScale, ownScale] = rests('scale');
    return {
      source: match,
      target: joint,
      pre,
      post: isUnknown
        ? quatd.identity()
        : quatd.multiply(quatd.conjugate(quatd.multiply(pre, matchRotation)), rotation),
      shift: vec3d.addScaled(translation, vec3d.transformQuat(matchTranslation, pre), -translationScale),
      translationScale,
      scaleFactor: ownScale.map((own, axis) => (matchScale[axis] === 0 ? 1 : own / matchScale[axis])),
    };
  });
}

/** A joint's track, with its own times and interpolation, converted for the target joint of the same name. */
export function keepTrack(
  track: Track,
  { target, pre, post, shift, translationScale, scaleFactor }: KeptJoint,
): Track {
  const width = TRACK_WIDTH[track.path];
  const values = new Float32Array(track.values.length);
  const value = new Float64Array(width);
  for (let at = 0; at < values.length; at += width) {
    for (let i = 0; i < width; i++) value[i] = track.values[at + i];
    if (track.path === 'rotation') quatd.multiply(quatd.multiply(pre, value, value), post, value);
    else if (track.path === 'scale') vec3d.multiply(value, scaleFactor, value);
    else {
      vec3d.scale(vec3d.transformQuat(value, pre, value), translationScale, value);
      const isTangent = track.interpolation === 'cubic' && (at / width) % 3 !== 1;
      if (!isTangent) vec3d.add(value, shift, value);
    }
    values.set(value, at);
  }
  return { ...track, target, values };
}
