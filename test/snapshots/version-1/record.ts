// Writes fixtures.json. Only the release that wrote version 1 may run it: check out d0df439, build it, and then
//
//   npx tsx test/snapshots/version-1/record.ts <that checkout>/dist/index.js
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { makeCrowd, playFuture, playPast, SCENES } from './scenes.js';

const P = await import(pathToFileURL(process.argv[2]).href);
const engine = await P.createEngine();
const lines = [];
for (const [name, scene] of Object.entries(SCENES)) {
  const made = await makeCrowd(P, engine, scene);
  const { crowd } = made;
  const ids = playPast(engine, made, scene);
  const [whole, first] = [crowd.snapshot(), crowd.snapshot(ids[0])];
  if (new Uint32Array(whole.buffer)[1] !== 1) throw new Error('That build does not write version 1.');
  const future = await playFuture(engine, crowd, scene, ids);
  const next = crowd.spawn();
  const after = { time: crowd.time, id: next, slot: crowd.slot(next) };
  crowd.restore(whole);
  const firstFuture = await playFuture(engine, crowd, scene, ids, [ids[0]]);
  const [wholeText, firstText] = [whole, first].map((bytes) => Buffer.from(bytes).toString('base64'));
  const fixture = { ids, whole: wholeText, future, after, first: firstText, firstFuture };
  lines.push(`${JSON.stringify(name)}: ${JSON.stringify(fixture)}`);
  crowd.destroy();
}
writeFileSync(new URL('fixtures.json', import.meta.url), `{\n${lines.join(',\n')}\n}\n`);
// Dawn can crash as it shuts down.
process.exit(0);
