import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutIntoChains } from '../../src/bake/rig/chains.js';

const joints = fc.array(fc.record({ parent: fc.nat(), importance: fc.integer({ min: 0, max: 20 }) }), {
  minLength: 1,
  maxLength: 40,
  size: 'max',
});

test('property: any leading part of the chains can be posed alone, and leaves out nothing more important', () => {
  fc.assert(
    fc.property(joints, (given) => {
      const parents = Int32Array.from(given, ({ parent }, joint) => (parent % (joint + 1)) - 1);
      const importance = Float64Array.from(given, (joint) => joint.importance);
      const posed = new Set([-1]);
      let least = Infinity;
      for (const chain of cutIntoChains(parents, importance, new Set())) {
        expect(chain.importance).toBeLessThanOrEqual(least);
        least = chain.importance;
        expect(posed).toContain(chain.parent);
        chain.joints.forEach((joint, place) => {
          expect(parents[joint]).toBe(chain.joints[place - 1] ?? chain.parent);
          expect(given[joint].importance).toBeLessThanOrEqual(chain.importance);
          expect(posed).not.toContain(joint);
          posed.add(joint);
        });
      }
      expect(posed.size).toBe(parents.length + 1);
    }),
  );
});

test("each hand's fingers follow one another, though their lengths interleave", () => {
  const parents = Int32Array.of(-1, 0, 0, 1, 1, 1, 2, 2, 2);
  const importance = Float64Array.of(0, 50, 50, 10, 9, 8, 10, 9, 8);
  const chains = cutIntoChains(parents, importance, new Set());
  expect(chains.map(({ parent }) => parent)).toEqual([-1, 0, 1, 1, 2, 2]);
});
