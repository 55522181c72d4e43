import { MAX_COUNT } from '../shared/quality.js';
import { BUILD, SMALLEST_SCALE, type Army } from './army.js';
import { posts } from './formation.js';

/** Only this many of the innermost soldiers have props, which are characters too. */
const MAX_ARMED = 100_000;
const BATCH = 500;

const randoms = (count: number, min: number, max: number): Float32Array =>
  new Float32Array(count).map(() => min + Math.random() * (max - min));

export const yawRotation = (yaw: number): number[] => [0, Math.sin(yaw / 2), 0, Math.cos(yaw / 2)];

/** Some soldiers, and those of them that have props. */
export interface Soldiers {
  readonly ids: Uint32Array;
  readonly armed: Uint32Array;
}

/** The army's soldiers, innermost first, and each soldier's post in the formation. */
export class Ranks implements Soldiers {
  /** The number of soldiers that `grow` works toward. */
  wanted = 0;
  /** Radians about +Y, as last steered. */
  readonly headings = new Float32Array(MAX_COUNT);
  readonly turnRates = new Float32Array(MAX_COUNT);
  private readonly everyone = new Uint32Array(MAX_COUNT);
  private readonly radii = new Float32Array(MAX_COUNT);
  private readonly angles = new Float32Array(MAX_COUNT);
  private readonly tints: number[][] = [];
  private readonly unfilled = posts();

  /** @param equip Called with each batch of new soldiers. */
  constructor(
    private readonly army: Army,
    private readonly equip: (recruits: Soldiers) => void,
  ) {}

  get ids(): Uint32Array {
    return this.everyone.subarray(0, this.army.soldiers.count);
  }

  get armed(): Uint32Array {
    return this.ids.subarray(0, MAX_ARMED);
  }

  /** Spawns or despawns for about the given milliseconds, so that a million soldiers do not stall the page. */
  grow(time: number, milliseconds: number): void {
    const { soldiers } = this.army;
    const until = performance.now() + milliseconds;
    while (soldiers.count !== this.wanted && performance.now() < until) {
      if (soldiers.count < this.wanted) this.enlist(Math.min(this.wanted - soldiers.count, BATCH), time);
      else soldiers.despawn(this.ids.subarray(Math.max(soldiers.count - BATCH, this.wanted)));
    }
  }

  /** Writes the position of a soldier's post at a time on the march. */
  locate(index: number, time: number, out: number[]): number[] {
    const angle = this.angles[index] + this.turnRates[index] * time;
    out[0] = Math.sin(angle) * this.radii[index];
    out[1] = 0;
    out[2] = Math.cos(angle) * this.radii[index];
    return out;
  }

  private enlist(count: number, time: number): void {
    const { soldiers, props } = this.army;
    const first = soldiers.count;
    const indices = Array.from({ length: count }, (_, offset) => first + offset);
    for (const index of indices) {
      if (index === this.tints.length) this.openPost(index);
      const turnRate = this.turnRates[index];
      this.headings[index] = this.angles[index] + turnRate * time + (Math.sign(turnRate) * Math.PI) / 2;
    }
    const ids = soldiers.spawnMany(count, {
      position: indices.flatMap((index) => this.locate(index, time, [])),
      rotation: indices.flatMap((index) => yawRotation(this.headings[index])),
      scale: randoms(count, SMALLEST_SCALE, 1.07),
    });
    this.everyone.set(ids, first);
    const shades = randoms(count, 0.65, 1.05);
    soldiers.setTint(
      ids,
      indices.flatMap((index, at) => this.tints[index].map((value) => value * shades[at])),
    );
    soldiers.parameter('speed').set(
      ids,
      indices.map((index) => Math.abs(this.turnRates[index]) * this.radii[index]),
    );
    soldiers.seek(ids, randoms(count, 0, 2.5));
    for (const group of Object.keys(BUILD))
      soldiers.modifier('proportions').set(ids, group, randoms(count, 0.88, 1.12));
    const armed = ids.subarray(0, Math.max(MAX_ARMED - first, 0));
    for (const { crowd, joint } of armed.length > 0 ? props : [])
      crowd.attach(crowd.spawnMany(armed.length), soldiers, armed, joint);
    this.equip({ ids, armed });
  }

  private openPost(index: number): void {
    const post = this.unfilled.next().value;
    this.radii[index] = post.radius;
    this.angles[index] = post.angle;
    this.turnRates[index] = post.turnRate;
    this.tints.push(post.tint);
  }
}
