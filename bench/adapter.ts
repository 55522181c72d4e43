export interface AdapterName {
  readonly adapter: string;
  /** Whether the adapter is a program on the CPU, and not a GPU. */
  readonly software: boolean;
}

export async function requestAdapter(gpu: GPU | undefined): Promise<GPUAdapter> {
  const adapter = await gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw new Error('WebGPU has no adapter here.');
  return adapter;
}

export function nameAdapter({ info }: GPUAdapter): AdapterName {
  const adapter = [info.vendor, info.architecture, info.device, info.description].filter(Boolean).join(' ');
  return { adapter, software: info.isFallbackAdapter || /swiftshader|llvmpipe|software/i.test(adapter) };
}

/** With default limits, and timestamp queries where the adapter has them. */
export function requestDevice(adapter: GPUAdapter): Promise<GPUDevice> {
  return adapter.requestDevice({
    requiredFeatures: adapter.features.has('timestamp-query') ? ['timestamp-query'] : [],
  });
}

/** Throws if the device refuses any of `work`, or is lost: work that was not done would look fast. */
export async function watchDevice<T>(device: GPUDevice, work: () => Promise<T>): Promise<T> {
  let loss: string | undefined;
  void device.lost.then(({ message }) => (loss = `The device was lost. ${message}`));
  const filters = ['validation', 'out-of-memory', 'internal'] as const;
  for (const filter of filters) device.pushErrorScope(filter);
  // The device's complaint comes first, since it usually explains an error that `work` throws.
  const [outcome] = await Promise.allSettled([work()]);
  const errors = await Promise.all(filters.map(() => device.popErrorScope()));
  const refusal = errors.find(Boolean)?.message ?? loss;
  if (refusal) throw new Error(`WebGPU refused some of the work: ${refusal}`);
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}
