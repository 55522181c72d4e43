// Checks that a GPU computes the right poses. Each file in checks/ is a group, whose default export is its checks by name.
import { createEngine, type Engine } from 'phalanx-gpu';
import { requestAdapter, requestDevice, watchDevice } from '../adapter.js';

/** An error and its bound, in the unit that ends its name. */
export type Errors = Record<string, readonly [error: number, limit: number]>;
export type Check = (engine: Engine) => Promise<Errors>;

export interface CheckResult {
  readonly check: string;
  readonly passed: boolean;
  readonly errors?: Errors;
  /** What was thrown, if the check did not reach its end. */
  readonly failure?: string;
  /** With the time to compile its shaders. */
  readonly seconds: number;
}

const modules = import.meta.glob<Record<string, Check>>('./checks/*.ts', { import: 'default' });

export const CHECK_GROUPS = Object.keys(modules).map((path) => path.replace(/^.*\/|\.ts$/g, ''));

async function runCheck(check: Check, device: GPUDevice): Promise<Omit<CheckResult, 'check' | 'seconds'>> {
  try {
    const errors = await watchDevice(device, async () => check(await createEngine({ device })));
    // Written so that an error of NaN fails.
    return { passed: Object.values(errors).every(([error, limit]) => error <= limit), errors };
  } catch (error) {
    return { passed: false, failure: String(error) };
  }
}

/** The checks of a group share a device, and so its compiled shaders, until a failure may have spoiled it. */
export async function runChecks(
  group: string,
  gpu: GPU,
  onResult: (result: CheckResult) => void,
): Promise<void> {
  let device: GPUDevice | undefined;
  for (const [name, check] of Object.entries(await modules[`./checks/${group}.ts`]())) {
    const start = performance.now();
    device ??= await requestDevice(await requestAdapter(gpu));
    const outcome = await runCheck(check, device);
    onResult({ check: `${group}: ${name}`, ...outcome, seconds: (performance.now() - start) / 1000 });
    if (outcome.failure) {
      device.destroy();
      device = undefined;
    }
  }
}
