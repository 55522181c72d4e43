// Compares a retargeting with the same one after either rig has been disguised.
import { mapBones, retarget } from 'phalanx-gpu';
import { Quaternion, Vector3 } from 'three';
import { disguiseRig } from '../support/disguise-rig.js';
import { degrees, observer } from './measure.js';

const sided = (...bones) => ['Left', 'Right'].flatMap((side) => bones.map((bone) => side + bone));
const BONES = ['Hips', 'Head', ...sided('UpperArm', 'LowerArm', 'Hand', 'UpperLeg', 'LowerLeg', 'Foot')];

function rotationOf(matrix) {
  const rotation = new Quaternion();
  matrix.decompose(new Vector3(), rotation, new Vector3());
  return rotation.normalize();
}

/** A target's bones in a few frames. Rotations are from the first frame of its own clip, so its joints' axes drop out. */
function track(character, bones, toOriginal, clip) {
  const rig = observer(character.skeleton, bones, toOriginal);
  const [own] = character.clips;
  const start = own && rig.pose(own, 0);
  return [0, 0.3, 0.55, 0.9].map((share) => {
    const pose = rig.pose(clip, share * clip.duration);
    const turn = (bone) =>
      start && rotationOf(pose.matrix(bone)).multiply(rotationOf(start.matrix(bone)).invert());
    return new Map(
      BONES.filter((bone) => rig.has(bone)).map((bone) => [bone, { at: pose.at(bone), turn: turn(bone) }]),
    );
  });
}

/**
 * Returns a function from a side, 'source' or 'target', and `disguiseRig`'s options to the worst differences that the
 * disguise makes: of a bone's `position` in leg lengths, and of its `rotation` in degrees.
 */
export async function disguiseTrial(source, target, name) {
  const { bones } = mapBones(target);
  const { legLength } = observer(target.skeleton, bones);
  const run = (from, to, boneMap) => retarget(from, to, { clips: [name], boneMap });
  const plain = track(target, bones, undefined, (await run(source, target)).clips.get(name));

  return async (side, options, givesBones = false) => {
    const disguised = disguiseRig(side === 'source' ? source : target, options);
    const { character, applied } = disguised;
    const unmapped = Object.fromEntries(Object.keys(bones).map((bone) => [bone, null]));
    const boneMap = givesBones ? { [side]: { ...unmapped, ...disguised.bones } } : {};
    const { clips, report } = await (side === 'source'
      ? run(character, target, boneMap)
      : run(source, character, boneMap));
    const frames =
      side === 'source'
        ? track(target, bones, undefined, clips.get(name))
        : track(character, disguised.bones, disguised.toOriginal, clips.get(name));
    const worst = { position: 0, rotation: 0, where: '', applied, warnings: report.warnings };
    frames.forEach((frame, i) =>
      frame.forEach(({ at, turn }, bone) => {
        const wanted = plain[i].get(bone);
        worst.position = Math.max(worst.position, at.distanceTo(wanted.at) / legLength);
        // Without wrists, the twist of forearms and hands is lost.
        if (!turn || (applied.includes('noWrists') && /Hand|LowerArm/.test(bone))) return;
        const angle = degrees(turn, wanted.turn);
        if (angle > worst.rotation) Object.assign(worst, { rotation: angle, where: bone });
      }),
    );
    return worst;
  };
}
