import { seededRandom } from '../../support/random.js';

/**
 * A chain of joints with random angles. `position(offset, frame, joint)` gives position channels' values.
 * `angle(frame, random)` gives the angles.
 */
export function writeBvh({
  order = 'ZXY',
  joints = 3,
  frames = 4,
  sixChannels = false,
  rootOffset = [0, 0, 0],
  position = (offset, frame) => [frame, 0.5, -frame / 4],
  angle = (frame, random) => random() * 360 - 180,
} = {}) {
  const random = seededRandom(5);
  const offsets = Array.from({ length: joints }, (_, joint) =>
    joint === 0 ? rootOffset : [1.5, -10.25, joint],
  );
  const moves = (joint) => joint === 0 || sixChannels;
  const rotations = [...order].map((axis) => `${axis}rotation`).join(' ');
  const lines = offsets.flatMap((offset, joint) => [
    joint === 0 ? 'ROOT Hips' : `JOINT Bone${joint}`,
    '{',
    `  OFFSET ${offset.join(' ')}`,
    `  CHANNELS ${moves(joint) ? '6 Xposition Yposition Zposition' : 3} ${rotations}`,
  ]);
  const rows = Array.from({ length: frames }, (_, frame) =>
    offsets
      .flatMap((offset, joint) => [
        ...(moves(joint) ? position(offset, frame, joint) : []),
        ...[...order].map(() => angle(frame, random)),
      ])
      .map((value) => value.toFixed(3))
      .join(' '),
  );
  const end = ['End Site', '{', '  OFFSET 0 -2 0', '}', ...offsets.map(() => '}')];
  return [
    'HIERARCHY',
    ...lines,
    ...end,
    'MOTION',
    `Frames: ${frames}`,
    'Frame Time: 0.125',
    ...rows,
    '',
  ].join('\n');
}
