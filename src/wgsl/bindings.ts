// In: a compute shader joined from several files. Out: what its pipeline needs, the bindings and the entry point.
import { blankComments, replaceInCode } from './comments.js';

export interface BufferBinding {
  readonly name: string;
  readonly type: GPUBufferBindingType;
}

const BUFFER =
  /(?:@group\s*\(\s*0\s*\)\s*@binding\s*\([^)]*\)|@binding\s*\([^)]*\)\s*@group\s*\(\s*0\s*\))(?=\s*var\s*<([^>]+)>\s*(\p{XIDC}+))/gu;

/**
 * Numbers the buffers of group 0 in order of declaration, since each file of a shader counts from 0.
 * A buffer's index in `bindings` is its binding number in `code`.
 */
export function numberBindings(source: string): { code: string; bindings: BufferBinding[] } {
  const bindings: BufferBinding[] = [];
  const code = replaceInCode(source, BUFFER, ([, addressSpace, name]) => {
    const storage = addressSpace.includes('read_write') ? 'storage' : 'read-only-storage';
    bindings.push({ name, type: addressSpace.includes('uniform') ? 'uniform' : storage });
    return `@group(0) @binding(${bindings.length - 1})`;
  });
  return { code, bindings };
}

/** The name of the first compute function. That is `main`, unless a user's WGSL has taken the name. */
export function computeEntryPoint(source: string): string | undefined {
  return blankComments(source).match(/@compute\b[^]*?\bfn\s+(\p{XIDC}+)/u)?.[1];
}
