import { PhalanxError } from '../common/errors.js';

export interface RequestedDevice {
  readonly device: GPUDevice;
  /** In Node, the device dies when this is collected. */
  readonly gpu: GPU;
}

const NO_WEBGPU =
  'createEngine: WebGPU is not available here. In a browser, use a current Chrome, Edge, Safari or Firefox, and serve the page ' +
  'over HTTPS or from localhost. In Node, install the "webgpu" package. Or pass a device of your own.';

async function findGpu(): Promise<GPU> {
  if (globalThis.navigator?.gpu) return navigator.gpu;
  if (!globalThis.process?.versions?.node) throw new PhalanxError('unsupported', NO_WEBGPU);
  try {
    // A name that no bundler can work out, so that all leave this optional Node package alone.
    const name = 'WebGPU'.toLowerCase().split(' ')[0];
    return (await import(/* @vite-ignore */ /* webpackIgnore: true */ name)).create([]);
  } catch (cause) {
    throw new PhalanxError('unsupported', NO_WEBGPU, { cause });
  }
}

/** A device with default limits, and timestamps and compressed textures where they are offered. */
export async function requestDevice(): Promise<RequestedDevice> {
  const gpu = await findGpu();
  const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) {
    throw new PhalanxError(
      'unsupported',
      'createEngine: WebGPU found no adapter. Turn on hardware acceleration, and update the browser and the graphics driver.',
    );
  }
  const requiredFeatures = [...adapter.features].filter((name) =>
    /^(timestamp-query|texture-compression-(bc|etc2|astc))$/.test(name),
  ) as GPUFeatureName[];
  try {
    return {
      gpu,
      device: await adapter.requestDevice({
        label: 'phalanx',
        requiredFeatures,
      }),
    };
  } catch (cause) {
    throw new PhalanxError(
      'unsupported',
      `createEngine: the adapter gave no device. Reload the page. (${cause})`,
      { cause },
    );
  }
}
