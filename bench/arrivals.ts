// Times what the main thread does when readbacks arrive. That is outside `engine.update`, in callbacks of its own.
import { nextTask } from '../src/common/time-slicer.js';
import { gpuDone } from './gpu-timing.js';

/** Holds back a device's finished readbacks, so that their callbacks can be timed while the GPU is idle. */
export class Arrivals {
  /** Undefined while nothing is held back. */
  private gate: Promise<void> | undefined = undefined;
  private readonly mappings: Promise<unknown>[] = [];

  /** It sees only the buffers that are made from now on. */
  constructor(private readonly device: GPUDevice) {
    const createBuffer = device.createBuffer.bind(device);
    device.createBuffer = (descriptor) => {
      const buffer = createBuffer(descriptor);
      const mapAsync = buffer.mapAsync.bind(buffer);
      buffer.mapAsync = (...range) => this.hold(mapAsync(...range));
      return buffer;
    };
  }

  /** Milliseconds on the main thread: in `frame`, and then in the callbacks of the readbacks that it started. */
  async time(frame: () => unknown): Promise<{ frameMs: number; arrivalMs: number }> {
    let open = (): void => undefined;
    this.gate = new Promise((resolve) => (open = resolve));
    const frameStart = performance.now();
    frame();
    const frameMs = performance.now() - frameStart;
    await gpuDone(this.device);
    await Promise.all(this.mappings.splice(0));
    this.gate = undefined;
    const done = nextTask();
    const arrivalStart = performance.now();
    open();
    await done;
    return { frameMs, arrivalMs: performance.now() - arrivalStart };
  }

  private hold(mapping: Promise<undefined>): Promise<undefined> {
    const { gate } = this;
    if (!gate) return mapping;
    this.mappings.push(mapping);
    return gate.then(() => mapping);
  }
}
