import { expect, test } from 'vitest';
import manual from '../../docs/custom-rendering.md?raw';
import { puppet, square } from '../render/studio.js';
import { useEngine } from '../support/engine.js';

const gpu = useEngine();

test("the manual's shaders compile with the crowd's code", async () => {
  const { drawing } = await gpu.crowd({ character: puppet(square()) });
  const blocks = [...manual.matchAll(/```wgsl\n(.*?)```/gs)].map((match) => match[1]);
  expect(blocks).toHaveLength(2);
  const module = gpu.device.createShaderModule({
    code: [...blocks, drawing.wgsl, drawing.previousWgsl].join('\n'),
  });
  expect((await module.getCompilationInfo()).messages.map(({ message }) => message)).toEqual([]);
});
