// The page's game logic. It only sets headings, speeds and triggers, and root motion does the moving. However large
// the army, it gives a bounded number of orders a frame.
import type { Crowd, Parameter } from 'phalanx-gpu';
import { RUN } from './army.js';
import { yawRotation, type Ranks } from './ranks.js';

/** The army is split into tiers, each four times as large as the last. This many soldiers per tier are steered in a frame. */
const STEERED_PER_TIER = 160;
/** Radians a second. */
const TURN_RATE = 7;
/** Metres a second, each second. */
const ACCELERATION = 8;
/** A soldier whose parameters stay as they are costs the CPU far less, so one this near the right speed is left alone. */
const SPEED_SLACK = 0.2;
/** Metres from its post at which a soldier stops. */
const NEAR_ENOUGH = 0.35;
/** Only this many of the innermost soldiers jump and cheer. */
const MAX_PLAYFUL = 10_000;
const SECONDS_PER_STUNT = 30;
const SECONDS_PER_CHEER = 11;

/** The heading `from`, rotated the short way toward `to`, for at most `seconds`. */
export function turnToward(from: number, to: number, seconds: number): number {
  const angle = Math.atan2(Math.sin(to - from), Math.cos(to - from));
  return from + Math.sign(angle) * Math.min(Math.abs(angle), TURN_RATE * seconds);
}

export function speedToward(from: number, to: number, seconds: number): number {
  return Math.min(Math.max(to, from - ACCELERATION * seconds), from + ACCELERATION * seconds);
}

export class Drill {
  /** Seconds spent marching. */
  time = 0;
  isMarching = true;
  isPlayful = true;
  /** The id of the soldier who takes no orders. */
  excused: number | undefined;
  private frame = 0;
  private stuntsDue = 0;
  private cheerTime = -2;
  private readonly speed: Parameter;
  private readonly here = [0, 0, 0];
  private readonly post = [0, 0, 0];

  constructor(
    private readonly soldiers: Crowd,
    private readonly ranks: Ranks,
  ) {
    this.speed = soldiers.parameter('speed');
  }

  update(dt: number): void {
    const { ids } = this.ranks;
    if (this.isMarching) this.time += dt;
    this.frame++;
    // Outer rings are straighter, so they can go longer between orders.
    for (let first = 0, period = 1; first < ids.length; first += period * STEERED_PER_TIER, period *= 4) {
      const start = first + (this.frame % period) * STEERED_PER_TIER;
      for (let index = start; index < Math.min(start + STEERED_PER_TIER, ids.length); index++)
        if (ids[index] !== this.excused) this.steer(ids[index], index, period * dt);
    }
    if (this.isPlayful) this.play(ids.subarray(0, MAX_PLAYFUL), dt);
  }

  /** Sends a soldier to where its post will be a little after its next order, `interval` seconds from now. */
  private steer(id: number, index: number, interval: number): void {
    const { soldiers, ranks, here, post } = this;
    const ahead = 0.9 + 1.3 * interval;
    soldiers.position(id, here);
    ranks.locate(index, this.time + (this.isMarching ? ahead : 0), post);
    const x = post[0] - here[0];
    const z = post[2] - here[2];
    const distance = Math.hypot(x, z);
    const isThere = distance < NEAR_ENOUGH;
    const speed = this.speed.get(id);
    const wanted = isThere ? 0 : Math.min(distance / ahead, RUN);
    if (isThere || Math.abs(wanted - speed) > SPEED_SLACK)
      this.speed.set(id, speedToward(speed, wanted, interval));
    if (isThere) return;
    ranks.headings[index] = turnToward(ranks.headings[index], Math.atan2(x, z), interval);
    soldiers.setTransform(id, { rotation: yawRotation(ranks.headings[index]) });
  }

  private play(ids: Uint32Array, dt: number): void {
    const { soldiers } = this;
    for (this.stuntsDue += (dt * ids.length) / SECONDS_PER_STUNT; this.stuntsDue >= 1; this.stuntsDue--) {
      const id = ids[Math.floor(Math.random() * ids.length)];
      const rolls = this.speed.get(id) > 3 && Math.random() < 0.4;
      if (id !== this.excused) soldiers.parameter(rolls ? 'roll' : 'jump').fire(id);
    }
    // A cheer spreads outward at a steady speed. The number of soldiers within it grows as its radius squared.
    const reached = (): number =>
      Math.floor(ids.length * (Math.max(this.cheerTime, 0) / SECONDS_PER_CHEER) ** 2);
    const before = reached();
    this.cheerTime += dt;
    soldiers.oneShot('cheer').fire(ids.subarray(before, reached()));
    if (this.cheerTime > SECONDS_PER_CHEER) this.cheerTime = 0;
  }
}
