// A shortcut past `Mover` and `GaitStepper`, for a character that *cruises*: it is upright, faces its velocity, keeps up with
// every change of it, and plays one node's forward gaits. Most of a steered crowd does. Its motion is then only a speed and a
// turn, and one loop steps those in half of the time. Cut into shorter loops, it loses most of that gain.
// test/locomotion/cruise.test.ts holds the two ways together.
import { TRANSFORM } from '../blend-list/layout.js';
import { grown } from '../common/grow.js';
import { TRANSFORM_ROW } from '../control/characters/transform-table.js';
import {
  aged,
  HAS_EXTRA,
  HAS_TURN_RATE,
  HAS_YAW,
  MAX_WAKEFUL_STEPS,
  MOTION,
  SLEEPS,
} from '../control/movement/movement-table.js';
import { angleOf, FULL_FACING_SPEED } from '../control/movement/turning.js';
import type { Footsteps } from './footsteps.js';
import { GAIT_ROW } from './gait-row.js';
import { FIRES_EVENTS, PLAYS, type GaitState } from './gait-state.js';
import { MAX_CATCH_UP, MAX_RATE, SETTLED, START_SHARE, type GaitStep } from './gait-step.js';

const UNUSUAL = SLEEPS | HAS_EXTRA | HAS_YAW | HAS_TURN_RATE;
/** A turn or a bank below this is 0. Left to decay, it would become a denormal number, which is slow. */
const TINY = 1e-9;

export class Cruise {
  /** How many steps of characters it has taken. */
  count = 0;
  private others = new Int32Array(0);

  constructor(
    private readonly state: GaitState,
    private readonly footsteps: Footsteps,
  ) {}

  /** Steps the characters that cruise. Returns the others, in an array that the next call overwrites. */
  step(awake: Int32Array, step: GaitStep, isUpdateNew: boolean): Int32Array {
    const { start, dt, startStamp, stamp, gains, bankGain } = step;
    const { state, footsteps } = this;
    const { tables, modes, nextKeys } = state;
    const { f32: gaits, u32: gaitWords } = state.rows;
    const { steeringBySlot, table: movement } = state.mover;
    const { motions, flags, wakefulSteps, transforms } = movement;
    const { rows, gpuRows } = transforms;
    const { f32: gpu } = gpuRows;
    const others = (this.others = grown(this.others, awake.length));
    const perSecond = 1 / dt;
    let otherCount = 0;
    for (let i = 0; i < awake.length; i++) {
      const slot = awake[i];
      const flag = flags[slot];
      const row = slot * TRANSFORM_ROW.size;
      const rotation = row + TRANSFORM_ROW.rotation;
      const motion = slot * MOTION.size;
      const gait = slot * GAIT_ROW.words;
      const isPlain =
        (flag & UNUSUAL) === 0 &&
        wakefulSteps[slot] === MAX_WAKEFUL_STEPS &&
        (modes[slot] & ~FIRES_EVENTS) === PLAYS &&
        (gaitWords[gait + GAIT_ROW.stamp] | 0) === startStamp &&
        rows[rotation] === 0 &&
        rows[rotation + 2] === 0;
      if (!isPlain) {
        others[otherCount++] = slot;
        continue;
      }

      // Find the turn that faces the velocity, as the tangent of its half, and the speed in model space.
      const tableIndex = steeringBySlot[slot];
      const table = tables[tableIndex];
      const { forwardX, forwardZ } = table;
      const velocityX = motions[motion];
      const velocityZ = motions[motion + 2];
      const length = Math.sqrt(velocityX * velocityX + velocityZ * velocityZ);
      const qy = rows[rotation + 1];
      const qw = rows[rotation + 3];
      const headingX = 2 * qy * qw;
      const headingZ = 1 - 2 * qy * qy;
      const goalX = velocityX * forwardZ - velocityZ * forwardX;
      const goalZ = velocityX * forwardX + velocityZ * forwardZ;
      const cosine = goalX * headingX + goalZ * headingZ;
      const tangent = (goalX * headingZ - goalZ * headingX) / (length + cosine);
      const trueSpeed = length / rows[row + TRANSFORM_ROW.scale];
      const oldX = gaits[gait + GAIT_ROW.x];
      const oldZ = gaits[gait + GAIT_ROW.z];
      const oldSpeed = oldX * forwardX + oldZ * forwardZ;
      const trueTurn = angleOf(tangent) * perSecond;
      const oldTurn = gaits[gait + GAIT_ROW.turn];
      const keepsUp =
        cosine > 0 &&
        Math.abs(trueTurn) < table.turnRate &&
        Math.abs(trueTurn - oldTurn) < table.slowestTurn * START_SHARE &&
        Math.abs(trueSpeed - oldSpeed) < table.slowestSpeed * START_SHARE &&
        Math.abs(oldX * forwardZ - oldZ * forwardX) < SETTLED * table.hipHeight &&
        trueSpeed > FULL_FACING_SPEED * table.hipHeight &&
        trueSpeed > table.turningSpeed &&
        oldSpeed > table.turningSpeed;
      if (!keepsUp) {
        others[otherCount++] = slot;
        continue;
      }

      // Move, turn, and give the GPU the transform.
      rows[row] += velocityX * dt;
      rows[row + 1] += motions[motion + 1] * dt;
      rows[row + 2] += velocityZ * dt;
      transforms.publishPosition(slot);
      const newY = qy + tangent * qw;
      const newW = qw - tangent * qy;
      const perLength = 1 / Math.sqrt(newY * newY + newW * newW);
      const gpuRotation = slot * TRANSFORM.words + TRANSFORM.rotation;
      gpu[gpuRotation + 1] = rows[rotation + 1] = newY * perLength;
      gpu[gpuRotation + 3] = rows[rotation + 3] = newW * perLength;
      gpuRows.touch(slot);
      if (isUpdateNew) flags[slot] = aged(flag);
      wakefulSteps[slot] = MAX_WAKEFUL_STEPS - 1;

      // Smooth the gait row, and set its rate.
      const gain = gains[tableIndex];
      const speed = oldSpeed + (trueSpeed - oldSpeed) * gain;
      const turn = oldTurn + (trueTurn - oldTurn) * gain;
      const oldBank = gaits[gait + GAIT_ROW.bank];
      const bank = oldBank + (trueTurn * speed * table.perGravity - oldBank) * bankGain;
      const effort = speed + Math.abs(turn) * table.turnRadius;
      const catchUp = (trueSpeed + Math.abs(trueTurn) * table.turnRadius) / effort;
      let rate = table.forwardRate.at(speed) * (catchUp < MAX_CATCH_UP ? catchUp : MAX_CATCH_UP);
      if (rate > MAX_RATE) rate = MAX_RATE;
      gaits[gait + GAIT_ROW.x] = speed * forwardX;
      gaits[gait + GAIT_ROW.z] = speed * forwardZ;
      gaits[gait + GAIT_ROW.turn] = Math.abs(turn) > TINY ? turn : 0;
      gaits[gait + GAIT_ROW.bank] = Math.abs(bank) > TINY ? bank : 0;
      gaits[gait + GAIT_ROW.rate] = rate;

      // Move the phase on.
      if (gaits[gait + GAIT_ROW.phase] + rate * dt >= nextKeys[slot]) footsteps.fire(slot, start, dt);
      const phase = gaits[gait + GAIT_ROW.phase] + rate * dt;
      if (phase < 1) gaits[gait + GAIT_ROW.phase] = phase;
      else state.wrap(slot, phase);
      gaitWords[gait + GAIT_ROW.stamp] = stamp;
      state.rows.touch(slot);
    }
    this.count += awake.length - otherCount;
    return others.subarray(0, otherCount);
  }
}
