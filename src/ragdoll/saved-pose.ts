// A fallen character's pose in snapshots. The fields are named after the joints, so a ragdoll with other joints does not
// take them for its own.
//
//   JOINT.qx, qy, qz, qw   The rotation from the rest pose, against that of the nearest listed joint above. For a joint
//                          with a position it is in model space. All 0 if the animation poses the joint.
//   JOINT.x, y, z          Model space. Only for a joint that the skeleton does not tie to the body above it.
import { clamp } from '../common/clamp.js';
import type { SavedValue } from '../common/saved-values.js';
import type { Dolls } from './dolls.js';
import { ENTRY, ENTRY_SPACE, POSE } from './layout.js';

const ROTATION_FIELDS = ['qx', 'qy', 'qz', 'qw'];
const POSITION_FIELDS = ['x', 'y', 'z'];
/** Model units. It keeps the numbers of a damaged snapshot from overflowing. */
const MAX_OFFSET = 1e7;
/** A rotation whose length is this near to 1 is restored bit for bit. */
const LENGTH_TOLERANCE = 1e-3;

interface SavedJoint {
  readonly name: string;
  /** Words from the start of a pose row. */
  readonly entry: number;
  readonly hasPosition: boolean;
  readonly space: number;
}

/** In the order of their names, which does not change when a skeleton is exported again. */
function savedJoints({ setup }: Dolls): SavedJoint[] {
  const joints = setup.driven.map(({ joint, isFree }, index) => ({
    name: setup.rig.skeleton.names[joint],
    entry: POSE.entries + index * ENTRY.words,
    hasPosition: isFree,
    space: isFree ? ENTRY_SPACE.model : ENTRY_SPACE.parent,
  }));
  return joints.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function fieldsOf({ name, hasPosition }: SavedJoint): string[] {
  return [...ROTATION_FIELDS, ...(hasPosition ? POSITION_FIELDS : [])].map((field) => `${name}.${field}`);
}

/** @param onRestored Told of each character whose pose row has been filled. Nothing shows the row yet. */
export function savedPose(dolls: Dolls, onRestored: (slot: number) => void): SavedValue {
  const joints = savedJoints(dolls);
  const { table } = dolls.poses;
  return {
    kind: 'modifier',
    name: 'ragdoll pose',
    fields: joints.flatMap(fieldsOf),
    read(slot, out, at) {
      const doll = dolls.transforms.fallen.has(slot) ? dolls.get(slot) : undefined;
      if (!doll) return false;
      const { f32, u32, stride } = table;
      for (const { entry, hasPosition, space } of joints) {
        const from = doll.poseRow * stride + entry;
        const isPosed = u32[from + ENTRY.space] === space;
        for (let i = 0; i < 4; i++) out[at++] = isPosed ? f32[from + ENTRY.rotation + i] : 0;
        for (let i = 0; hasPosition && i < 3; i++) out[at++] = isPosed ? f32[from + ENTRY.position + i] : 0;
      }
      return true;
    },
    write(slot, numbers) {
      if (!dolls.hasRoomFor(slot)) return;
      const row = table.edit(dolls.add(slot).poseRow);
      const { f32, u32 } = table;
      let at = 0;
      for (const { entry, hasPosition, space } of joints) {
        const to = row + entry;
        const length = Math.hypot(numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]);
        const isPosed = length > LENGTH_TOLERANCE && length < Infinity;
        const divisor = Math.abs(length - 1) < LENGTH_TOLERANCE ? 1 : length;
        for (let i = 0; i < 4; i++, at++) f32[to + ENTRY.rotation + i] = isPosed ? numbers[at] / divisor : 0;
        for (let i = 0; hasPosition && i < 3; i++, at++)
          f32[to + ENTRY.position + i] = clamp(numbers[at], -MAX_OFFSET, MAX_OFFSET);
        u32[to + ENTRY.space] = isPosed ? space : ENTRY_SPACE.none;
      }
      onRestored(slot);
    },
  };
}
