// Makes any humanoid character look like the work of another tool, without changing how it moves.
import { mapBones } from 'phalanx-gpu';
import { Euler, Matrix4, Quaternion, Vector3 } from 'three';
import { JOINT_DISGUISES } from './disguise-joints.js';
import { makeNamesUnique, NAME_DISGUISES, otherNames } from './disguise-names.js';
import { EditableRig } from './editable-rig.js';
import { randomRotation } from './random-rig.js';
import { seededRandom } from './random.js';

/** Each disguise, with its chance of being drawn. */
const CHANCES = {
  noWrists: 0.12, spacers: 0.25, splitLimbs: 0.25, twistBones: 0.25, ears: 0.3, tail: 0.25, skirt: 0.3, meshNodes: 0.2, cameras: 0.25,
  otherNames: 0.6, prefix: 0.3, spelling: 0.3, numberSuffixes: 0.3, meaninglessNames: 0.15,
  bentRest: 0.25, jointAxes: 0.5, restAlongX: 0.1, units: 0.5, modelAxes: 0.4,
}; // prettier-ignore

export const DISGUISES = Object.keys(CHANCES);

const X = new Vector3(1, 0, 0);

const POSE_DISGUISES = {
  /** The rest pose is a frame of some action: a stride, a crouch or a crawl, facing anywhere. */
  bentRest(rig, dice) {
    const at = (bone) => rig.position(rig.bone(bone));
    const left = at('LeftUpperArm').sub(at('RightUpperArm')).normalize();
    const up = at('Head').sub(at('Hips')).normalize();
    const turn = (bone, axis, angle) => {
      const joint = rig.bone(bone);
      const local = axis.clone().transformDirection(rig.matrix(joint).invert());
      rig.setRestRotation(
        joint,
        joint.rotation.clone().multiply(new Quaternion().setFromAxisAngle(local, angle)),
      );
    };
    const crouch = dice.between(0, 1);
    for (const side of ['Left', 'Right']) {
      turn(`${side}LowerArm`, up, dice.between(0, 1.5) * (side === 'Left' ? -1 : 1));
      turn(`${side}UpperArm`, new Vector3(...dice.rotation().toArray()).normalize(), dice.between(0, 1.2));
      // A foot that is not a descendant of its leg would be left behind.
      if (!rig.isWithin(rig.bone(`${side}Foot`), rig.bone(`${side}LowerLeg`))) continue;
      turn(`${side}LowerLeg`, left, 1.6 * crouch + dice.between(0, 0.5));
      turn(`${side}UpperLeg`, left, -1.7 * crouch + dice.between(-0.4, 0.4));
    }
    turn('Spine', left, dice.between(0, 0.4));
    if (!rig.isWithin(rig.bone('LeftFoot'), rig.bone('Hips'))) return;
    turn('Hips', left, crouch * dice.between(0, 1.1));
    turn('Hips', up, dice.between(-1.6, 1.6));
  },

  jointAxes(rig, dice) {
    for (const joint of rig.joints) rig.turnAxes(joint, dice.rotation());
  },

  /** Every bone lies along its own X axis and rests unrotated, as in some motion capture: the rest pose is a heap. */
  restAlongX(rig, dice) {
    const rightAxis = dice.pick([X, X.clone().negate()]);
    const isOnRight = (joint) => joint && (joint.bone?.startsWith('Right') || isOnRight(joint.parent));
    const hips = rig.bone('Hips');
    if (!rig.joints.every((joint) => !/Arm|Leg|Foot/.test(joint.bone) || rig.isWithin(joint, hips))) return;
    const boneCount = (top) => rig.joints.filter((joint) => joint.bone && rig.isWithin(joint, top)).length;
    for (const joint of rig.joints.filter((other) => rig.isWithin(other, hips))) {
      const [next] = rig.children(joint).sort((a, b) => boneCount(b) - boneCount(a));
      if (next?.translation.length() > 0)
        rig.turnAxes(
          joint,
          new Quaternion().setFromUnitVectors(
            isOnRight(joint) ? rightAxis : X,
            next.translation.clone().normalize(),
          ),
        );
      rig.setRestRotation(joint, new Quaternion());
    }
  },

  /** Other units, either throughout or under a node that scales them back. */
  units(rig, dice) {
    const factor = dice.pick([100, 100, 39.37, 0.01]);
    rig.scaleLengths(factor);
    if (dice.chance(0.5)) return;
    const roots = rig.children(undefined);
    const node = rig.add(undefined, new Vector3(), { name: 'Scene' });
    for (const root of roots) root.parent = node;
    rig.transform(new Matrix4().makeScale(1 / factor, 1 / factor, 1 / factor));
  },

  /** +Y or +Z is up, and the model faces along any level axis. */
  modelAxes(rig, dice) {
    const [pitch, yaw] = [dice.pick([0, 1]), dice.pick([0, 1, 2, 3])].map((turns) => (turns * Math.PI) / 2);
    rig.transform(new Matrix4().makeRotationFromEuler(new Euler(pitch, yaw, 0)));
  },
};

function createDice(seed) {
  const random = seededRandom(seed);
  return {
    chance: (probability) => random() < probability,
    between: (low, high) => low + random() * (high - low),
    pick: (list) => list[Math.floor(random() * list.length)],
    rotation: () => new Quaternion(...randomRotation(random)),
  };
}

/**
 * Disguises a humanoid. In every clip, its bones and vertices are where the original's are, once `toOriginal` is applied.
 * The exception is 'noWrists', which loses the motion of the joints that it removes. Options, all optional:
 * - `seed`
 * - `bones`: the character's true bones, as bone name to joint name. Default: as detected.
 * - `disguises`: the names of those to apply, from DISGUISES. Default: drawn by the seed.
 * - `always`, `without`: the names of those to draw in any case, and never
 *
 * Returns the new `character`, its true `bones`, the Matrix4 `toOriginal`, and the names of the disguises `applied`.
 */
export function disguiseRig(character, options = {}) {
  const { seed = 1, bones = mapBones(character).bones, always = [], without = [] } = options;
  const dice = createDice(seed);
  const drawn = DISGUISES.filter(
    (name) => (dice.chance(CHANCES[name]) || always.includes(name)) && !without.includes(name),
  );
  const applied = options.disguises ?? drawn;
  const rig = new EditableRig(character, bones);
  const apply = (disguises) => {
    for (const [name, disguise] of Object.entries(disguises)) if (applied.includes(name)) disguise(rig, dice);
  };

  apply(JOINT_DISGUISES);
  apply({ otherNames });
  for (const joint of rig.joints) if (joint.label) joint.name = joint.label();
  apply(POSE_DISGUISES);
  apply(NAME_DISGUISES);
  makeNamesUnique(rig);
  return {
    character: rig.toCharacter(),
    bones: Object.fromEntries(rig.joints.flatMap(({ bone, name }) => (bone ? [[bone, name]] : []))),
    toOriginal: rig.fromOriginal.clone().invert(),
    applied,
  };
}
