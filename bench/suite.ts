// Runs scenarios on the adapter at hand: in a page, for the command line and for the demo, or in Node.
import type { BenchContext, BenchResult, Scenario } from './scenario.js';

const modules = import.meta.glob<Scenario>('./scenarios/*.ts', { import: 'default' });

export const SCENARIO_NAMES = Object.keys(modules).map((path) => path.replace(/^.*\/|\.ts$/g, ''));

export interface Report extends BenchResult, Pick<Scenario, 'measures' | 'target'> {
  readonly scenario: string;
  readonly adapter: string;
  /** Whether the adapter is a program on the CPU, and not a GPU. */
  readonly software: boolean;
}

export async function runScenario(
  name: string,
  gpu: GPU | undefined,
  corpusFile: BenchContext['corpusFile'],
): Promise<Report> {
  if (!SCENARIO_NAMES.includes(name))
    throw new Error(`No scenario "${name}". There are: ${SCENARIO_NAMES.join(', ')}.`);
  const { measures, target, run } = await modules[`./scenarios/${name}.ts`]();
  const adapter = await gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw new Error('WebGPU has no adapter here.');
  const { vendor, architecture, device: model, description, isFallbackAdapter } = adapter.info;
  const adapterName = [vendor, architecture, model, description].filter(Boolean).join(' ');

  const device = await adapter.requestDevice({
    requiredFeatures: adapter.features.has('timestamp-query') ? ['timestamp-query'] : [],
  });
  device.pushErrorScope('validation');
  try {
    const result = await run({ device, corpusFile });
    const error = await device.popErrorScope();
    if (error) throw new Error(`WebGPU refused some of the work: ${error.message}`);
    const software = isFallbackAdapter || /swiftshader|llvmpipe|software/i.test(adapterName);
    return { scenario: name, measures, target, adapter: adapterName, software, ...result };
  } finally {
    device.destroy();
  }
}
