import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson } from '../../src/import/gltf/parse-json.js';
import { LoadJob } from '../../src/import/load-job.js';

const parse = (text) => parseJson(new LoadJob('test'), text);
const long = '\\"],[{'.repeat(9000);

test('long JSON parses in slices to what JSON.parse gives', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.jsonValue()),
      fc.dictionary(fc.string(), fc.jsonValue()),
      fc.nat(2),
      async (entries, others, indent) => {
        const list = [...entries, long, ...entries, [long, `${long}\\`], ...entries];
        const text = JSON.stringify(
          { ...others, list, ['__proto__']: [1], nested: { list }, empty: [] },
          undefined,
          indent,
        );
        expect(JSON.stringify(await parse(text))).toBe(JSON.stringify(JSON.parse(text)));
      },
    ),
    { seed: 1, numRuns: 25 },
  ));

test('long JSON that is cut short or mismatched is refused', async () => {
  const text = JSON.stringify({ list: [long, 1, long], last: 2 });
  for (const broken of [1, 11, 14, 80_000]
    .map((cut) => text.slice(0, -cut))
    .concat(text.replace('],"last"', '},"last"'), `${text}]`)) {
    await expect(parse(broken)).rejects.toThrow(SyntaxError);
  }
});
