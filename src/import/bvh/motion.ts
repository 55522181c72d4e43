import type { BvhText } from './bvh-text.js';
import type { Hierarchy } from './hierarchy.js';

export interface Motion {
  readonly frameCount: number;
  /** Seconds. */
  readonly frameTime: number;
  readonly columns: number;
  /** `columns` numbers per frame. Rotations are in degrees. */
  readonly values: Float32Array;
}

const MIN_FRAME_SECONDS = 1e-6;

/** Reads from after the word MOTION to the end. */
export async function readMotion(text: BvhText, { columns }: Hierarchy): Promise<Motion> {
  const { job } = text;
  text.expect('FRAMES');
  text.skip(':');
  const frameCount = text.number('Frames');
  if (!Number.isInteger(frameCount) || frameCount < 0) {
    throw text.unexpected('a whole number of frames', String(frameCount));
  }
  if (!text.skip('FRAMETIME')) {
    text.expect('FRAME');
    text.expect('TIME');
  }
  text.skip(':');
  const frameTime = text.number('Frame Time');
  if (frameCount > 1 && frameTime < MIN_FRAME_SECONDS) {
    throw text.unexpected('a Frame Time above 0 seconds', String(frameTime));
  }
  job.check('frames', frameCount);
  job.check('keys', (frameCount * columns) / 3);
  job.check('seconds in a clip', frameCount > 1 ? (frameCount - 1) * frameTime : 0);

  // Each value takes two characters at least, which bounds the memory for a short file that claims many frames.
  const values = new Float32Array(Math.min(frameCount * columns, Math.ceil(text.remaining / 2) + columns));
  for (let frame = 0; frame < frameCount && columns > 0; frame++) {
    readFrame(
      text,
      values.subarray(frame * columns, (frame + 1) * columns),
      columns,
      `frame ${frame + 1} of ${frameCount}`,
    );
    job.report('parsing', (0.7 * frame) / frameCount);
    await job.pause();
  }
  if (text.restOfLine() !== undefined) {
    job.warn(
      `The file goes on at line ${text.line}, after the ${frameCount} frames that it states. The rest was ignored.`,
    );
  }
  return { frameCount, frameTime, columns, values };
}

/** A frame may be wrapped over several lines, but it ends where a line does. */
function readFrame(text: BvhText, out: Float32Array, columns: number, label: string): void {
  let firstLine = 0;
  let firstCount = 0;
  for (let filled = 0; filled < columns;) {
    const words = text.restOfLine()?.split(/\s+/, columns + 1);
    if (filled === 0) {
      if (!words) throw text.error(`the file is truncated: it ends before ${label}`);
      [firstLine, firstCount] = [text.line, words.length];
    }
    if (!words || filled + words.length > columns) {
      const found = firstCount > columns ? 'more' : firstCount;
      const cause = words ? '' : 'the file is truncated: ';
      throw text.error(
        `${cause}${label} needs ${columns} values, one per channel, but has ${found}`,
        firstLine,
      );
    }
    for (const word of words) out[filled++] = text.parseNumber(label, word);
  }
}
