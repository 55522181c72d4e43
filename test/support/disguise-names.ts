// The disguises that rename an EditableRig's joints. Each takes the rig and a `dice`.
import { schemeBones } from './humanoid-rig.js';
import { RIG_SCHEMES } from './rig-schemes.js';

const BONE_NAMES = Object.keys(RIG_SCHEMES).map(schemeBones);

/** Gives the bones another tool's names. Other joints get names that say nothing, unless they mark a bone's end. */
export function otherNames(rig, dice) {
  const names = dice.pick(BONE_NAMES);
  rig.joints.forEach((joint, index) => {
    if (joint.label) return;
    const isEnd = /(end|nub|tip|leaf)(_[lr])?$/i.test(joint.name);
    const unlisted = joint.bone ?? (isEnd ? `${joint.parent?.name}_end` : `extra${index}`);
    joint.name = names[joint.bone] ?? unlisted;
  });
}

export const NAME_DISGUISES = {
  prefix(rig, dice) {
    const prefix = dice.pick([
      'mixamorig12:',
      'Scene|Rig_02:',
      'Armature_',
      'Legolas_',
      'Character1_',
      'bn_',
    ]);
    for (const joint of rig.joints) joint.name = prefix + joint.name;
  },

  /** What exporters and loaders do to punctuation and letter case. */
  spelling(rig, dice) {
    const respell = dice.pick([
      (name) => name.replace(/[.:\s]/g, '_'),
      (name) => name.replace(/[.:]/g, '').replace(/\s/g, '_'),
      (name) => name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase(),
      (name) => name.replace(/([a-z])([A-Z])/g, '$1 $2').toUpperCase(),
    ]);
    for (const joint of rig.joints) joint.name = respell(joint.name);
  },

  /** As Sketchfab numbers every node. */
  numberSuffixes(rig, dice) {
    const number = dice.pick([
      (index) => `_0${index}`,
      (index) => `_${rig.joints.length - index}`,
      () => '.001',
    ]);
    rig.joints.forEach((joint, index) => (joint.name += number(index)));
  },

  meaninglessNames(rig, dice) {
    const stem = dice.pick(['Bone.', 'joint', 'n']);
    rig.joints.forEach(
      (joint, index) => (joint.name = `${stem}${Math.floor(dice.between(0, 999))}_${index}`),
    );
  },
};

export function makeNamesUnique(rig) {
  const taken = new Set();
  for (const joint of rig.joints) {
    while (taken.has(joint.name)) joint.name += '_1';
    taken.add(joint.name);
  }
}
