import { cached } from '../common/cached.js';
import type { GpuContext } from '../gpu/context.js';
import type { Kernel } from '../gpu/passes/kernel.js';
import { compileKernels } from '../gpu/shader-library.js';

export type Kernels<Name extends string> = Readonly<Record<Name, Kernel>>;

/** Kernels that are compiled ahead of time for each device, so that a synchronous call can start to use them. */
export class KernelSet<Name extends string = string> {
  private readonly compiling = new WeakMap<GpuContext, Promise<void>>();
  private readonly compiled = new WeakMap<GpuContext, Kernels<Name>>();

  /** @param sources Returns the parts of each kernel's WGSL, by the kernel's name. */
  constructor(private readonly sources: () => Record<Name, string[]>) {}

  compile(context: GpuContext): Promise<void> {
    return cached(this.compiling, context, async () => {
      this.compiled.set(context, await compileKernels(context, this.sources()));
    });
  }

  isCompiled(context: GpuContext): boolean {
    return this.compiled.has(context);
  }

  /** Call only once they are compiled. */
  on(context: GpuContext): Kernels<Name> {
    return this.compiled.get(context) as Kernels<Name>;
  }
}
