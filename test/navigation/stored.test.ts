import { describe, expect, it } from 'vitest';
import { createNavigation, loadNavigation } from '../../src/navigation/index.js';
import { bridge, ground, moved } from '../agents/levels.js';
import { meshArea } from './meshes.js';
import { VERSION_1 } from './version-1.js';

it('a stored level is the same mesh, without its obstacles, and takes them as before', async () => {
  const baked = await createNavigation(moved(bridge(), [7e5, 3, 0]), { agentRadius: 0.3 });
  const bare = baked.debugMesh();
  const crate = { position: [7e5, 6, 1], size: [1, 1, 1], yaw: 1 };
  baked.addObstacle(crate);
  await baked.settled();
  const bytes = baked.save();
  const unaligned = new Uint8Array(bytes.length + 1).subarray(1);
  unaligned.set(bytes);
  const loaded = await loadNavigation(unaligned);
  expect([loaded.agentRadius, loaded.debugMesh(), loaded.save()]).toEqual([0.3, bare, bytes]);
  loaded.addObstacle(crate);
  await loaded.settled();
  expect(loaded.debugMesh()).toEqual(baked.debugMesh());
});

it('a file of version 1 opens, and its rebuilt tiles join the stored ones', async () => {
  const navigation = await loadNavigation(Buffer.from(VERSION_1, 'base64'));
  expect([navigation.agentRadius, navigation.agentHeight]).toEqual([0.3, 2]);
  expect(navigation.heightAt(1000, -2000)).toBe(50);
  expect(navigation.heightAt(1013, -2000)).toBeCloseTo(50.75, 1);
  expect(navigation.heightAt(992, -2000)).toBeUndefined();
  expect(meshArea(navigation)).toBeCloseTo(29.4 * 5.4 - 2.6 ** 2, 1);
  navigation.addObstacle({ position: [997, 50, -2000], size: [1, 1, 1] });
  await navigation.settled();
  expect(navigation.heightAt(997, -2000)).toBeUndefined();
  expect([navigation.heightAt(995.5, -2000), navigation.heightAt(998.5, -2000)]).toEqual([50, 50]);
  expect(navigation.findPath([986, 50, -2000], [1014, 51, -2000]).isComplete).toBe(true);
});

describe('a file is refused', () => {
  const saved = createNavigation(ground(6)).then((navigation) => navigation.save());

  it('if it is something else, or newer', async () => {
    await expect(loadNavigation('town.nav')).rejects.toThrow(
      'the file must be the bytes from navigation.save()',
    );
    await expect(loadNavigation(new TextEncoder().encode('<!doctype html>'))).rejects.toThrow(
      'not a baked level',
    );
    const newer = (await saved).slice();
    newer[4] = 2;
    await expect(loadNavigation(newer.buffer)).rejects.toThrow(
      'has version 2, and this release reads version 1',
    );
  });

  it('if it is cut short, or any byte has changed', async () => {
    const bytes = await saved;
    for (let at = 0; at < bytes.length; at++) {
      const changed = bytes.with(at, bytes[at] ^ (1 << (at % 8)));
      for (const file of [bytes.subarray(0, at), changed])
        await expect(loadNavigation(file)).rejects.toMatchObject({ code: 'invalid-file' });
    }
  });

  it('or opens whole, if a tool has changed a word and mended the checksum', async () => {
    const words = new Uint32Array((await saved).buffer);
    let refused = 0;
    for (let at = 4; at < words.length; at++) {
      for (const value of [0, 7, 0x7f000000, 0xffffffff]) {
        const changed = words.with(at, value);
        changed[2] = changed.subarray(3).reduce((hash, word) => {
          const product = Math.imul(hash ^ word, 0x9e3779b1);
          return product ^ (product >>> 15);
        }, 0);
        await loadNavigation(changed).then(
          (navigation) => expect(navigation.debugMesh().positions.every(Number.isFinite)).toBe(true),
          (error) => expect([error.name, ++refused > 0]).toEqual(['PhalanxError', true]),
        );
      }
    }
    expect(refused).toBeGreaterThan(words.length);
  });
});
