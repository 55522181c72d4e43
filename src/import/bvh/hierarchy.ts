import { quote } from '../load-job.js';
import type { BvhText } from './bvh-text.js';

export interface BvhChannel {
  readonly kind: 'position' | 'rotation' | 'scale';
  /** 0, 1 or 2 for X, Y or Z. */
  readonly axis: number;
  /** Its index among a frame's values. */
  readonly column: number;
}

export interface BvhJoint {
  /** As in the file, so perhaps empty or repeated. */
  readonly name: string;
  readonly parent: number;
  readonly isEndSite: boolean;
  offset: number[];
  /** In the file's order, which is the order of the rotations. */
  readonly channels: BvhChannel[];
}

export interface Hierarchy {
  /** Parents first. */
  readonly joints: readonly BvhJoint[];
  /** Values per frame. */
  readonly columns: number;
}

const MAX_CHANNELS = 9;

/** Reads up to and including the word MOTION. */
export async function readHierarchy(text: BvhText): Promise<Hierarchy> {
  // Whatever comes before the heading is a title or a comment.
  let word = text.word();
  while (word !== undefined && !/^(HIERARCHY|ROOT)$/i.test(word)) {
    text.name();
    word = text.word();
  }
  if (word?.toUpperCase() === 'HIERARCHY') word = text.word();

  const joints: BvhJoint[] = [];
  const open: number[] = [];
  let columns = 0;
  for (; ; word = text.word()) {
    const keyword = word?.toUpperCase();
    const parent = open.at(-1) ?? -1;
    const current = joints[parent] as BvhJoint | undefined;
    const isEndSite = keyword === 'END' || keyword === 'ENDSITE';
    if (current ? keyword === 'JOINT' || isEndSite : keyword === 'ROOT') {
      text.job.spend('joints', 1);
      const name = text.name();
      text.expect('{');
      open.push(joints.length);
      joints.push({ name: isEndSite ? '' : name, parent, isEndSite, offset: [0, 0, 0], channels: [] });
      await text.job.pause();
    } else if (!current) {
      if (keyword === 'MOTION' && joints.length > 0) return { joints, columns };
      throw text.unexpected(joints.length > 0 ? '"MOTION"' : '"ROOT"', word);
    } else if (keyword === 'OFFSET') {
      current.offset = ['x', 'y', 'z'].map((axis) => text.number(`the offset's ${axis}`));
    } else if (keyword === 'CHANNELS' && current.channels.length === 0) {
      current.channels.push(...readChannels(text, columns));
      columns += current.channels.length;
    } else if (keyword === '}') {
      open.pop();
    } else {
      const owner = current.isEndSite ? 'an end site' : `joint ${quote(current.name)}`;
      throw text.unexpected(`OFFSET, CHANNELS, JOINT, End Site or "}" in ${owner}`, word);
    }
  }
}

function readChannels(text: BvhText, firstColumn: number): BvhChannel[] {
  const count = text.number('the number of channels');
  if (!Number.isInteger(count) || count < 0 || count > MAX_CHANNELS) {
    throw text.unexpected(`0 to ${MAX_CHANNELS} channels`, String(count));
  }
  return Array.from({ length: count }, (_, index) => {
    const word = text.word();
    const match = /^([xyz])(position|rotation|scale)$/.exec(word?.toLowerCase() ?? '');
    if (!match)
      throw text.unexpected(`channel ${index + 1} of ${count}, such as Xposition or Zrotation`, word);
    return {
      kind: match[2] as BvhChannel['kind'],
      axis: 'xyz'.indexOf(match[1]),
      column: firstColumn + index,
    };
  });
}
