// A walk that rolls from heel to toe with its soles on the ground, and a measure of where soles are.
import { ourVertices } from '../import/support/posed.js';
import { humanoidRig } from '../support/humanoid-rig.js';

const [THIGH, SHIN, ANKLE_HEIGHT] = [0.43, 0.41, 0.08];
export const SHOES = { heel: 0.05, tip: 0.2 };
export const CLOWN_SHOES = { heel: 0.15, tip: 0.45 };

/** The turns that put one side's ankle `ahead` of its hip and `below` it, with the foot pitched toe down. */
export function leg(side, ahead, below, pitch = 0) {
  const reach = Math.hypot(ahead, below);
  const hip =
    -Math.atan2(ahead, below) - Math.acos((THIGH ** 2 + reach ** 2 - SHIN ** 2) / (2 * THIGH * reach));
  const knee = Math.PI - Math.acos((THIGH ** 2 + SHIN ** 2 - reach ** 2) / (2 * THIGH * SHIN));
  return {
    [`${side}UpperLeg`]: [hip, 0, 0],
    [`${side}LowerLeg`]: [knee, 0, 0],
    [`${side}Foot`]: [pitch - hip - knee, 0, 0],
  };
}

/** A stride a second on the spot, in `SHOES`. Each foot is down for 0.6 s. Toes, if any, stay flat while it is. */
function stride(hasToes) {
  const step = (side, phase) => {
    const swing = Math.max(phase - 0.6, 0) / 0.4;
    const ease = swing * swing * (3 - 2 * swing);
    const pitch =
      phase < 0.6 ? Math.min(phase * 3 - 0.3, 0) + Math.max(phase - 0.35, 0) * 3.6 : 0.9 - 1.2 * ease;
    const [sine, cosine] = [Math.sin(pitch), Math.cos(pitch)];
    const front = hasToes ? 0.13 * sine + 0.06 * cosine + 0.02 : SHOES.tip * sine + ANKLE_HEIGHT * cosine;
    const height = pitch < 0 ? ANKLE_HEIGHT * cosine - SHOES.heel * sine : front;
    const lifted = 0.06 * Math.sin(swing * Math.PI);
    return {
      ...leg(side, 0.24 - 0.8 * phase + 0.8 * ease, 0.85 - height - lifted, pitch),
      [`${side}Toes`]: [-Math.max(pitch, 0) * (1 - Math.sin(swing * Math.PI)), 0, 0],
    };
  };
  return (time) => ({ travel: [0, -0.07, 0], ...step('Left', time % 1), ...step('Right', (time + 0.5) % 1) });
}

/** A character that strides. The scheme 'minimal' has no toes. */
export const strider = (scheme, options = { shoes: SHOES }) =>
  humanoidRig({ scheme, motion: stride(scheme !== 'minimal'), duration: 1, randomAxes: true, ...options });

/** A character with short legs and `CLOWN_SHOES`, in centimetres with +Z up. */
export const clown = (scheme, options = {}) =>
  humanoidRig({
    scheme,
    duration: 0,
    seed: 2,
    unit: 100,
    orientation: [Math.PI / 2, 0, 0],
    randomAxes: true,
    proportions: { leg: 0.6 },
    shoes: CLOWN_SHOES,
    ...options,
  });

/** The height in metres of the lowest vertex of the left and of the right shoe. */
export function shoeHeights({ character, toMetres }, clip, time) {
  return ['Left', 'Right'].map((side) => {
    const meshes = character.meshes.filter(({ name }) => name === side);
    const vertices = ourVertices({ ...character, meshes }, clip, time);
    return Math.min(...vertices.map((vertex) => vertex.applyMatrix4(toMetres).y));
  });
}
