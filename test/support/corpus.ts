import corpus from 'virtual:corpus';
import { describe, test } from 'vitest';

/** Corpus files whose path matches, such as 'kaykit/Knight.glb'. Empty where the corpus is absent. */
export const corpusFiles = (pattern = /./) => corpus.files.filter((path) => pattern.test(path));

/** A URL in the browser, a path in Node. */
export const corpusSource = (path) =>
  typeof window === 'undefined' ? `${corpus.folder}/${path}` : `/corpus/${path}`;

/** Like `describe`, but where the corpus is absent it leaves one skipped test that says so. */
export function describeCorpus(name, body) {
  if (corpus.files.length > 0) return describe(name, body);
  console.warn(`No corpus at ${corpus.folder}: skipping "${name}". Set PHALANX_CORPUS to run it.`);
  test.skip(`${name} (no corpus)`);
}
