// Each compressed format, as the GPU decodes it, against the image that was encoded.
import { createEngine } from 'phalanx-gpu';
import { expect, onTestFinished, test } from 'vitest';
import { decodeImage, uploadImages } from '../../src/adapter-support/images.js';
import { readTexels } from '../../src/adapter-support/read-texels.js';
import { readTexture } from '../render/studio.js';
import { useDevice } from '../support/device.js';
import { encodeKtx2, paint } from '../support/ktx2.js';
import { COLORS, quartered } from './ktx2-suite.js';

const gpu = useDevice();

// In a fragment shader: SwiftShader gives a compute shader zeros for a compressed texture.
const copyShader = (level) => `
@group(0) @binding(0) var source: texture_2d<f32>;
@vertex fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
  return vec4f(vec2f(vec2u(corner & 1, corner >> 1)) * 4 - 1, 0, 1);
}
@fragment fn copy(@builtin(position) at: vec4f) -> @location(0) vec4f {
  return textureLoad(source, vec2u(at.xy), ${level});
}`;

async function texelsOf(device, texture, level) {
  const size = [texture.width >> level, texture.height >> level];
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const copy = device.createTexture({ size, format: 'rgba8unorm', usage });
  const module = device.createShaderModule({ code: copyShader(level) });
  const fragment = { module, targets: [{ format: copy.format }] };
  const pipeline = device.createRenderPipeline({ layout: 'auto', vertex: { module }, fragment });
  const entries = [{ binding: 0, resource: texture.createView() }];
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: copy.createView(), loadOp: 'clear', storeOp: 'store' }],
  });
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.draw(3);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return new Uint8Array(await readTexture(device, copy));
}

const ramps = (width, height, fade) =>
  paint(width, height, (u, v) => [60 + u * 120, 60 + v * 120, 90, 255 - u * fade]);

test.for([
  ['bc', 'bc7-rgba-unorm', 'bc7-rgba-unorm'],
  ['etc2', 'etc2-rgb8unorm', 'etc2-rgba8unorm'],
  ['astc', 'astc-4x4-unorm', 'astc-4x4-unorm'],
])(
  'a device with %s alone gets its format, or RGBA8 where that cannot hold the image',
  async ([family, opaque, clear], { skip }) => {
    const adapter = await navigator.gpu.requestAdapter();
    const feature = `texture-compression-${family}`;
    skip(!adapter.features.has(feature), `The adapter lacks ${feature}.`);
    const device = await adapter.requestDevice({ requiredFeatures: [feature] });
    onTestFinished(() => device.destroy());
    device.pushErrorScope('validation');
    for (const [encoding, height, fade, options, format] of [
      ['ETC1S', 44, 0, {}, opaque],
      ['ETC1S', 44, 200, {}, clear],
      ['UASTC', 44, 0, {}, opaque],
      ['UASTC with Zstandard', 44, 200, {}, clear],
      ['UASTC', 42, 200, {}, 'rgba8unorm'],
      ['ETC1S', 44, 0, { generateMipmap: false }, 'rgba8unorm'],
    ]) {
      const image = await decodeImage(await encodeKtx2(ramps(128, height, fade), encoding, options), device);
      const texture = uploadImages(device, [image], { format: 'rgba8unorm' });
      expect([texture.format, texture.mipLevelCount]).toEqual([format, 8]);
      for (const level of [0, 1]) {
        const actual = await texelsOf(device, texture, level);
        const { data } = ramps(128 >> level, height >> level, fade);
        const error = data.reduce((sum, value, at) => sum + Math.abs(actual[at] - value), 0) / data.length;
        expect(error, `${encoding} as ${format}, level ${level}`).toBeLessThan(4);
      }
    }
    expect(await device.popErrorScope()).toBeNull();
  },
);

test("an engine's own device has the adapter's compressed formats", async () => {
  const engine = await createEngine();
  onTestFinished(() => engine.destroy());
  const compressed = ({ features }) =>
    [...features].filter((name) => /compression-(bc|etc2|astc)$/.test(name)).sort();
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: 'high-performance' });
  expect(compressed(engine.device)).toEqual(compressed(adapter));
});

test('mesh levels read the texels of a KTX2 image', async () => {
  const texture = await encodeKtx2(quartered(24, 16, COLORS), 'UASTC');
  const expected = COLORS.flatMap((color) => [...color, 255]).map((value) => expect.closeTo(value, -0.5));
  expect([...(await readTexels(gpu.device, texture, 2))]).toEqual(expected);
});
