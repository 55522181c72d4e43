/** One role that a joint can play, such as a left foot. */
export interface ProfileBone {
  readonly name: string;
  /** An earlier bone of the profile. Joints without a role may lie between the two. */
  readonly parent?: string;
  /** Whether a skeleton without it is refused. Default false. */
  readonly required?: boolean;
  /**
   * The child bone that it points at. Retargeting keeps that direction; without `aim`, only rotations are transferred.
   */
  readonly aim?: string;
  /** Other joint names that mean this bone. Letter case, separators and a prefix are ignored. */
  readonly aliases?: readonly string[];
}

/** The bones that a kind of creature has, whatever its files call them. Plain data. */
export interface RigProfile {
  readonly name: string;
  /** Parents first. */
  readonly bones: readonly ProfileBone[];
  /** The bone whose position is animated: it moves the whole body. */
  readonly body: string;
  /** A bone on the ground, above `body` in the hierarchy, that may hold root motion. */
  readonly root?: string;
}

export const SIDES = ['Left', 'Right'] as const;
export const FINGERS = ['Thumb', 'Index', 'Middle', 'Ring', 'Little'] as const;
export const SPINE_BONES = ['Spine', 'Chest', 'UpperChest'] as const;
export const ARM_BONES = ['UpperArm', 'LowerArm', 'Hand'] as const;
export const LEG_BONES = ['UpperLeg', 'LowerLeg', 'Foot'] as const;

/** A finger's three bones, from the palm out, without their side. */
export function fingerBones(finger: string): string[] {
  const parts =
    finger === 'Thumb' ? ['Metacarpal', 'Proximal', 'Distal'] : ['Proximal', 'Intermediate', 'Distal'];
  return parts.map((part) => finger + part);
}

function buildHumanoidProfile(): RigProfile {
  const bones: ProfileBone[] = [{ name: 'Root' }];
  const addChain = (parent: string, names: readonly string[], side = '', aims = false): void =>
    names.forEach((name, i) =>
      bones.push({
        name: side + name,
        parent: i > 0 ? side + names[i - 1] : parent,
        required: /^(Hips|Spine|Head|Foot|.*(Arm|Leg))$/.test(name),
        ...(aims && i + 1 < names.length && { aim: side + names[i + 1] }),
      }),
    );
  addChain('Root', ['Hips', ...SPINE_BONES, 'Neck', 'Head']);
  for (const name of ['LeftEye', 'RightEye', 'Jaw']) addChain('Head', [name]);
  for (const side of SIDES) {
    addChain('UpperChest', ['Shoulder'], side);
    addChain(`${side}Shoulder`, ARM_BONES, side, true);
    for (const finger of FINGERS) addChain(`${side}Hand`, fingerBones(finger), side, true);
    addChain('Hips', LEG_BONES, side, true);
    addChain(`${side}Foot`, ['Toes'], side);
  }
  return Object.freeze({
    name: 'humanoid',
    bones: Object.freeze(bones.map((bone) => Object.freeze(bone))),
    body: 'Hips',
    root: 'Root',
  });
}

/** The 56 bones of a humanoid, named as in Godot and, but for the first letter, VRM. 13 are required. */
export const humanoidProfile: RigProfile = /* @__PURE__ */ buildHumanoidProfile();

/** The required bones that `bones` lacks. */
export function missingBones(profile: RigProfile, bones: ReadonlyMap<string, number>): string[] {
  return profile.bones
    .filter(({ name, required }) => (required || name === profile.body) && !bones.has(name))
    .map(({ name }) => name);
}

export const isHumanoid = (bones: ReadonlyMap<string, number>): boolean =>
  missingBones(humanoidProfile, bones).length === 0;

/** The bones that have a joint, in the humanoid profile's order. A joint that was found twice plays the earlier bone. */
export function inProfileOrder(found: ReadonlyMap<string, number | undefined>): Map<string, number> {
  const bones = new Map<string, number>();
  for (const { name } of humanoidProfile.bones) {
    const joint = found.get(name);
    if (joint !== undefined && ![...bones.values()].includes(joint)) bones.set(name, joint);
  }
  return bones;
}
