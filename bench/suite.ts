// Runs scenarios on the adapter at hand: in a page, for the command line and for the demo, or in Node.
import { nameAdapter, requestAdapter, requestDevice, watchDevice, type AdapterName } from './adapter.js';
import type { BenchContext, BenchResult, Scenario } from './scenario.js';

const modules = import.meta.glob<Scenario>('./scenarios/*.ts', { import: 'default' });

export const SCENARIO_NAMES = Object.keys(modules).map((path) => path.replace(/^.*\/|\.ts$/g, ''));

const QUICK_DIVISOR = 100;

export interface RunOptions {
  /** The number of characters, for a scenario that has `counts`. Default: the first of those. */
  readonly count?: number;
  /** A hundredth of the characters: enough to see that the scenario runs. */
  readonly quick?: boolean;
}

export interface Report extends BenchResult, AdapterName, Pick<Scenario, 'measures' | 'target' | 'counts'> {
  readonly scenario: string;
  readonly count?: number;
  /** Why the scenario could not run here. */
  readonly skipped?: string;
}

export function reasonToSkip(
  { needs }: Scenario,
  corpusFile: BenchContext['corpusFile'],
): string | undefined {
  if (needs?.browser && typeof document === 'undefined') return 'It needs a browser.';
  const missing = needs?.corpus?.find((path) => !corpusFile(path));
  return missing && `It needs the corpus file ${missing}.`;
}

export async function runScenario(
  name: string,
  gpu: GPU | undefined,
  corpusFile: BenchContext['corpusFile'],
  options: RunOptions = {},
): Promise<Report> {
  if (!SCENARIO_NAMES.includes(name))
    throw new Error(`No scenario "${name}". There are: ${SCENARIO_NAMES.join(', ')}.`);
  const scenario = await modules[`./scenarios/${name}.ts`]();
  const { measures, counts } = scenario;
  const adapter = await requestAdapter(gpu);
  const about = { measures, ...nameAdapter(adapter) };
  const skipped = reasonToSkip(scenario, corpusFile);
  if (skipped) return { scenario: name, skipped, figures: {}, ...about };

  const count = counts && Math.ceil((options.count ?? counts[0]) / (options.quick ? QUICK_DIVISOR : 1));
  const target = count === counts?.[0] ? scenario.target : undefined;
  const device = await requestDevice(adapter);
  try {
    const result = await watchDevice(device, () => scenario.run({ device, count: count ?? 0, corpusFile }));
    return { scenario: name, count, ...result, target, counts, ...about };
  } finally {
    device.destroy();
  }
}
