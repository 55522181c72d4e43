// Ground to walk on, and a generated walker.
import { createHeightfield } from 'phalanx-gpu';
import { humanoidRig } from '../support/humanoid-rig.js';

/** A square of `side` metres around `centre`. */
export function fieldOf(height, { cellSize = 0.5, side = 12, centre = [0, 0] } = {}) {
  const columns = Math.round(side / cellSize) + 1;
  const heights = Array.from({ length: columns * columns }, (_, at) =>
    height((at % columns) * cellSize - side / 2, Math.floor(at / columns) * cellSize - side / 2),
  );
  return createHeightfield({ heights, columns, cellSize, origin: centre.map((part) => part - side / 2) });
}

export const GRADE = Math.tan((20 * Math.PI) / 180);
export const SLOPE = fieldOf((_, z) => z * GRADE);
/** Treads of 60 cm and risers of 15 cm, up along +Z. */
export const STEPS = fieldOf((_, z) => 0.15 * Math.floor(z / 0.6 + 1e-6), { cellSize: 0.02, side: 7.2 });

/** Endless stairs up along +Z: as WGSL, as heights, and as the ramp through the middles of the treads. */
export const stairs = (riser, tread) => ({
  wgsl: `fn groundHeight(xz: vec2f) -> f32 { return floor(xz.y / ${tread}) * ${riser}; }`,
  heightAt: (_, z) => Math.floor(z / tread + 1e-6) * riser,
  rampAt: (_, z) => (z / tread - 0.5) * riser,
});

/** Strides on the spot once a second, with flat feet: one on the floor, the other lifted by up to 12 cm. */
function stride(time) {
  const hipHeight = 0.78;
  const pose = { travel: [0, hipHeight - 0.84, 0] };
  for (const [side, phase] of [
    ['Left', 2 * Math.PI * time],
    ['Right', 2 * Math.PI * time + Math.PI],
  ]) {
    const [ahead, down] = [0.25 * Math.cos(phase), hipHeight - 0.12 * Math.max(-Math.sin(phase), 0)];
    const span = Math.hypot(ahead, down);
    const angleAt = (near, far) => Math.acos((near ** 2 + span ** 2 - far ** 2) / (2 * near * span));
    const thigh = -Math.atan2(ahead, down) - angleAt(0.43, 0.41);
    const knee = angleAt(0.43, 0.41) + angleAt(0.41, 0.43);
    pose[`${side}UpperLeg`] = [thigh, 0, 0];
    pose[`${side}LowerLeg`] = [knee, 0, 0];
    pose[`${side}Foot`] = [-thigh - knee, 0, 0];
  }
  return pose;
}

/** Its clip is 'motion', and its ankles are 8 cm above its soles. */
export const walker = (options = {}) => humanoidRig({ motion: stride, duration: 1, ...options }).character;
