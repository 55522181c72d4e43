import { loadCharacter } from 'phalanx-gpu';
import { expect, test } from 'vitest';

/** 20 minutes at 120 Hz. The lines are padded to the length that 64 joints give them, which is quicker to read. */
function longCapture(lastLine) {
  const [frames, lineBytes] = [144_001, 2000];
  const header = `HIERARCHY
ROOT Hüfte { OFFSET 0 0 0 CHANNELS 3 Xposition Yposition Zposition End Site { OFFSET 0 1 0 } }
MOTION
Frames: ${frames}
Frame Time: 0.00833333
`;
  const start = Buffer.byteLength(header);
  const bytes = Buffer.alloc(start + frames * lineBytes, ' ');
  bytes.write(header);
  for (let frame = 0; frame < frames; frame++) {
    bytes.write(frame + 1 === frames ? lastLine : `${frame} 1 2`, start + frame * lineBytes);
    bytes.write('\r\n', start + (frame + 1) * lineBytes - 2);
  }
  return bytes;
}

test('a BVH of over 256 MiB is read whole, and an error near its end names the line', async () => {
  const bytes = longCapture('144000 1 2');
  expect(bytes.length).toBeGreaterThan(2 ** 28);
  const { skeleton, clips } = await loadCharacter(bytes);
  const [{ duration, tracks }] = clips;
  expect(skeleton.names[0]).toBe('Hüfte');
  expect(duration).toBeCloseTo(1200, 2);
  expect(tracks[0].values.length).toBe(144_001 * 3);
  expect(tracks[0].values.every((value, at) => value === (at % 3 || at / 3))).toBe(true);
  await expect(loadCharacter(longCapture('144000 x 2'))).rejects.toThrow(/line 144006: .*"x"/);
});
