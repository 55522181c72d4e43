// Finds the compute shaders in the tree that no recorded dispatch ran, so that a new one cannot miss the check.
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { loadWgsl } from '../wgsl-plugin.js';

/** These are parts of vertex and fragment shaders, unless they have a `@compute` in them. */
const DRAWING_FILES = /^shaders\/(render\/|babylon\/|adapter-support\/(dissolve|resample)\.)/;

const filesIn = (folder: string, extension: string): string[] =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith(extension))
    .map((path) => `${folder}/${path}`);

/** The same for a file and for its text within a kernel, where bindings are renumbered. */
const normalize = (code: string): string => code.replace(/@binding\(\d+\)|\s/g, '');

/** @param kernels The WGSL of every kernel that changed a buffer. */
export function uncheckedFiles(kernels: readonly string[]): string[] {
  const codes = kernels.map(normalize);
  const hasEntryPoint = (path: string): boolean =>
    /@compute\s+@workgroup_size/.test(readFileSync(path, 'utf8'));
  const neverRun = filesIn('shaders', '.wgsl')
    .filter((path) => !DRAWING_FILES.test(path) || hasEntryPoint(path))
    .filter((path) => {
      const text = normalize(loadWgsl(resolve(path)));
      return !codes.some((code) => code.includes(text));
    });
  return [
    ...neverRun.map((path) => `${path}: no recorded test runs it. Add a GPU test that does.`),
    ...filesIn('src', '.ts')
      .filter(hasEntryPoint)
      .map((path) => `${path}: it holds a compute entry point. Move that to a file in shaders/.`),
  ];
}
