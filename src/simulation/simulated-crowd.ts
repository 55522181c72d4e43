import cells from '../../shaders/common/cells.wgsl?raw';
import stepWgsl from '../../shaders/simulate/step.wgsl?raw';
import { clockStamp } from '../blend-list/layout.js';
import { cached } from '../common/cached.js';
import type { Ids } from '../common/ids.js';
import type { Crowd } from '../crowd/crowd.js';
import { GrowingBuffer, grownCapacity } from '../gpu/buffers/growing-buffer.js';
import type { UniformBlock } from '../gpu/buffers/uniform-block.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Bindings } from '../gpu/passes/bindings.js';
import type { Commands } from '../gpu/passes/commands.js';
import type { Pass } from '../gpu/passes/pass.js';
import { characterPrelude, FRAME_WGSL } from '../gpu/shader-library.js';
import { EVENT, OWNER, SIMULATED } from '../gpu/simulate/layout.js';
import { simulatedTransformWgsl, WorldTransforms } from '../gpu/simulate/world-transforms.js';
import { TransformMirror } from './transform-mirror.js';

export const STEP_SECONDS = 1 / 60;

/** Something that moves characters on the GPU. */
export interface SimulationSystem {
  /**
   * Compiles its kernels and adds its tables to the crowd's store. It is called again after a lost device.
   *
   * @param bindings With those of a character page, all that `stepPrelude` declares.
   * @returns The passes of one fixed step.
   */
  build(gpu: CrowdGpu, bindings: Bindings): Promise<readonly Pass[]>;
  /** Called when a `reportEvent` of any of the crowd's systems has reached the CPU. */
  onEvent?(id: number, kind: number): void;
}

/** The start of a kernel that takes a step. See shaders/simulate/step.wgsl. Two storage buffers. */
export function stepPrelude(): string {
  return [characterPrelude(), cells, simulatedTransformWgsl(), stepWgsl].join('\n');
}

/** What a simulated crowd keeps on one device. */
interface OnDevice {
  readonly gpu: CrowdGpu;
  readonly transforms: WorldTransforms;
  readonly bindings: {
    readonly frame: UniformBlock;
    readonly step: UniformBlock;
    readonly simulationEvents: GrowingBuffer;
  };
  readonly passes: Pass[];
  /** Whether the mirror has been sent whole. */
  isFilled: boolean;
}

/**
 * Hands a crowd's transforms between the CPU and the simulation, so that each has one owner at a time, and neither
 * handover makes a character jump. While the simulation owns a transform, the crowd's `position` and `rotation` read
 * a mirror of it, and `setTransform` takes it back at once.
 */
export class SimulatedCrowd {
  private readonly mirror = new TransformMirror();
  private readonly systems: SimulationSystem[] = [];
  private readonly devices = new WeakMap<CrowdGpu, OnDevice>();

  constructor(readonly crowd: Crowd) {
    const { controller, poser } = crowd;
    const { mirror } = this;
    controller.watchSlots({ despawned: (slot) => mirror.giveToCpu(slot) });
    controller.transformCommands.otherOwner = {
      read: (slot) => mirror.extrapolate(slot, crowd.time),
      release: (slot) => mirror.giveToCpu(slot),
    };
    poser.simulated = { build: (gpu) => this.build(gpu, this.systems), upload: (gpu) => this.upload(gpu) };
  }

  /** The characters whose transforms the CPU does not own. */
  get count(): number {
    return this.mirror.count;
  }

  async addSystem(system: SimulationSystem): Promise<void> {
    await this.build(this.crowd.poser.liveGpu('simulate'), [system]);
    this.systems.push(system);
  }

  /** The simulation moves these characters from the next step on, starting where they are. */
  takeOver(ids: Ids): void {
    const { controller, time } = this.crowd;
    for (const slot of controller.slotsOf(ids, 'takeOver').slice()) {
      if (this.mirror.ownerOf(slot) !== OWNER.simulation)
        this.mirror.giveToSimulation(slot, controller.transformOf(slot), time);
    }
  }

  /** The characters keep their velocity until the GPU has reported where they are. Then the CPU owns them again. */
  handBack(ids: Ids): void {
    for (const slot of this.crowd.controller.slotsOf(ids, 'handBack')) this.mirror.stop(slot);
  }

  /**
   * Returns whether there is anything to simulate.
   *
   * @param lag Seconds from the end of the last step to the crowd's time.
   */
  beginSteps(commands: Commands, stepCount: number, lag: number): boolean {
    const { onDevice } = this;
    if (this.count === 0 || !onDevice?.gpu.isUploaded) return false;
    const { frame, step, simulationEvents } = onDevice.bindings;
    frame.copy(onDevice.gpu.frame);
    step.set({ dt: STEP_SECONDS, endStamp: clockStamp(this.crowd.time - lag) });
    const bytes = (1 + this.count * stepCount * EVENT.words) * 4;
    simulationEvents.reserve(grownCapacity(simulationEvents.buffer.size, bytes));
    commands.encoder.clearBuffer(simulationEvents.buffer, 0, 4);
    return true;
  }

  stepPasses(): readonly Pass[] {
    return this.onDevice?.passes ?? [];
  }

  /** Sends the transforms and the events through the channel. */
  report(commands: Commands): void {
    const { gpu, transforms, bindings } = this.onDevice as OnDevice;
    const { context, store } = gpu;
    const read = (buffer: GPUBuffer, size: number, receive: (words: Uint32Array) => void): void => {
      const receiveIfLive = (bytes: ArrayBuffer): void => {
        if (this.crowd.poser.gpu === gpu) receive(new Uint32Array(bytes));
      };
      // A report that is lost with its device is replaced by the next one.
      context.channel.read(commands, buffer, size).then(receiveIfLive, () => undefined);
    };
    // Events come first, so that a character that this report hands back has had its last events.
    const events = bindings.simulationEvents.buffer;
    read(events, events.size, (words) => this.receiveEvents(words));
    for (const { index, rowCount } of store.pages) {
      read(transforms.simulated.page(index).buffer, rowCount * SIMULATED.words * 4, (words) =>
        this.receiveTransforms(index * store.pageRows, words),
      );
    }
  }

  private get onDevice(): OnDevice | undefined {
    const { gpu } = this.crowd.poser;
    return gpu && this.devices.get(gpu);
  }

  private async build(gpu: CrowdGpu, systems: readonly SimulationSystem[]): Promise<void> {
    const transforms = await WorldTransforms.enable(gpu);
    const onDevice = cached(this.devices, gpu, () => {
      const { memory } = gpu.context;
      const frame = gpu.context.uniforms.create(FRAME_WGSL, 'Frame');
      const step = gpu.context.uniforms.create(stepWgsl, 'Step');
      const simulationEvents = new GrowingBuffer(memory, 'simulation events');
      gpu.dependants.push(frame, step, simulationEvents);
      transforms.simulated.rowBytes = SIMULATED.words * 4;
      return { gpu, transforms, bindings: { frame, step, simulationEvents }, passes: [], isFilled: false };
    });
    for (const system of systems) onDevice.passes.push(...(await system.build(gpu, onDevice.bindings)));
  }

  /** Sends the handovers row by row. A copy of the whole table would undo the steps since the last report. */
  private upload(gpu: CrowdGpu): void {
    const onDevice = this.devices.get(gpu);
    if (!onDevice) return;
    const { table } = this.mirror;
    const { simulated } = onDevice.transforms;
    for (let slot = 0; !onDevice.isFilled && slot < table.capacity; slot++) table.touch(slot);
    onDevice.isFilled = true;
    if (table.changedCount === 0) return;
    simulated.update(table.capacity);
    for (let first = 0; first < table.capacity; first += simulated.pageRows)
      gpu.context.scatter.write(
        table,
        first,
        first + simulated.pageRows,
        simulated.asRows(first / simulated.pageRows),
      );
    table.markClean();
  }

  private receiveEvents(words: Uint32Array): void {
    const count = Math.min(words[0], Math.floor((words.length - 1) / EVENT.words));
    const events = Array.from({ length: count }, (_, index) => words.subarray(1 + index * EVENT.words));
    // Invocations run in no fixed order. The sort is stable, so one character's events stay in the order of the steps.
    for (const event of events.sort((a, b) => a[EVENT.character] - b[EVENT.character])) {
      const slot = event[EVENT.character];
      if (event[EVENT.handover] !== this.mirror.handoverOf(slot)) continue;
      for (const system of this.systems)
        system.onEvent?.(this.crowd.controller.idOf(slot), event[EVENT.kind]);
    }
  }

  private receiveTransforms(firstSlot: number, rows: Uint32Array): void {
    const { controller } = this.crowd;
    // An empty change takes the transform back, where the mirror has it.
    for (const slot of this.mirror.receive(firstSlot, rows))
      this.crowd.setTransform(controller.idOf(slot), {});
  }
}
