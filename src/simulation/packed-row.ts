// A character's row in the report that follows each step. shaders/simulate/pack-report.wgsl writes it. It is less than half
// the size of the exact rows, which `sync` and handing back fetch, and its rounding is small beside its lateness.
import { SIMULATED } from '../gpu/simulate/layout.js';
import { GAIT_ROW } from '../locomotion/gait-row.js';

/** Word offsets. A half is a 16-bit float. */
export const PACKED = {
  /** 3 f32. */
  position: 0,
  /** f32. */
  goalYaw: 3,
  /** 4 snorm16. */
  rotation: 4,
  /** 4 halves: the velocity, and the yaw rate. */
  velocity: 6,
  /** 4 halves: the first four numbers of a gait row. */
  gaitMotion: 8,
  /** f32. */
  phase: 10,
  /** A half and a u16. */
  rateAndStrides: 11,
  words: 12,
} as const;

/** Rows, as words and as floats. */
export interface RowViews {
  readonly u32: Uint32Array;
  readonly f32: Float32Array;
}

export function viewsOf(buffer: ArrayBuffer): RowViews {
  return { u32: new Uint32Array(buffer), f32: new Float32Array(buffer) };
}

/** By a half's sign and exponent: the value of the lowest bit of its significand. */
const HALF_UNITS = /* @__PURE__ */ Float64Array.from(
  { length: 64 },
  (_, bits) => (bits < 32 ? 1 : -1) * 2 ** (Math.max(bits % 32, 1) - 25),
);

/** The value of the half in the low 16 bits. */
function fromHalf(bits: number): number {
  const leadingOne = bits & 0x7c00 ? 0x400 : 0;
  return (leadingOne | (bits & 0x3ff)) * HALF_UNITS[(bits >>> 10) & 63];
}

/** Fills a `SIMULATED` row from its stamp on, except for `turnRate`. `from` and `at` are the rows' first words. */
export function unpackTransform(
  packed: RowViews,
  from: number,
  stamp: number,
  out: RowViews,
  at: number,
): void {
  const { u32 } = packed;
  const { f32 } = out;
  out.u32[at + SIMULATED.stamp] = stamp;
  for (let axis = 0; axis < 3; axis++) {
    f32[at + SIMULATED.position + axis] = packed.f32[from + PACKED.position + axis];
    f32[at + SIMULATED.remainder + axis] = 0;
  }
  f32[at + SIMULATED.goalYaw] = packed.f32[from + PACKED.goalYaw];
  const x = (u32[from + PACKED.rotation] << 16) >> 16;
  const y = u32[from + PACKED.rotation] >> 16;
  const z = (u32[from + PACKED.rotation + 1] << 16) >> 16;
  const w = u32[from + PACKED.rotation + 1] >> 16;
  const scale = 1 / Math.sqrt(x * x + y * y + z * z + w * w);
  f32[at + SIMULATED.rotation] = x * scale;
  f32[at + SIMULATED.rotation + 1] = y * scale;
  f32[at + SIMULATED.rotation + 2] = z * scale;
  f32[at + SIMULATED.rotation + 3] = w * scale;
  unpackVelocity(packed, from, f32, at + SIMULATED.velocity);
  f32[at + SIMULATED.yawRate] = fromHalf(u32[from + PACKED.velocity + 1] >>> 16);
}

/** Writes xyz. */
export function unpackVelocity(
  { u32 }: RowViews,
  from: number,
  out: Float32Array | Float64Array,
  at: number,
): void {
  out[at] = fromHalf(u32[from + PACKED.velocity]);
  out[at + 1] = fromHalf(u32[from + PACKED.velocity] >>> 16);
  out[at + 2] = fromHalf(u32[from + PACKED.velocity + 1]);
}

export function stridesOf({ u32 }: RowViews, from: number): number {
  return u32[from + PACKED.rateAndStrides] >>> 16;
}

/** Fills `out` with one `GAIT_ROW`, without a clip set. */
export function unpackGait(packed: RowViews, from: number, stamp: number, out: RowViews): void {
  const { u32 } = packed;
  const { f32 } = out;
  f32[GAIT_ROW.x] = fromHalf(u32[from + PACKED.gaitMotion]);
  f32[GAIT_ROW.z] = fromHalf(u32[from + PACKED.gaitMotion] >>> 16);
  f32[GAIT_ROW.turn] = fromHalf(u32[from + PACKED.gaitMotion + 1]);
  f32[GAIT_ROW.bank] = fromHalf(u32[from + PACKED.gaitMotion + 1] >>> 16);
  f32[GAIT_ROW.phase] = packed.f32[from + PACKED.phase];
  f32[GAIT_ROW.rate] = fromHalf(u32[from + PACKED.rateAndStrides]);
  out.u32[GAIT_ROW.stamp] = stamp;
  out.u32[GAIT_ROW.strides] = stridesOf(packed, from);
}
