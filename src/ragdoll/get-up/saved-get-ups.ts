// Get-ups in snapshots. The ragdoll itself is saved as one that falls or sleeps, and these values go on from that. Their
// names and fields are stored. In each, a motion of '' stands for none.
import { clamp } from '../../common/clamp.js';
import { quatd } from '../../common/math/index.js';
import type { SavedValue } from '../../common/saved-values.js';
import type { Doll } from '../doll.js';
import type { Dolls } from '../dolls.js';
import { NO_ROTATION, quaternionAt, xyzw } from './frames.js';
import { SWITCH_SECONDS } from './clip-layer.js';
import { getUpNames, MAX_FADE_SECONDS } from './options.js';

/** Seconds. Only a character whose time stands still takes longer, and it needs no exact age. */
const MAX_AGE = 1000;
/** Stands for the default. */
const NO_FADE = -1;

export function savedGetUps(dolls: Dolls): SavedValue[] {
  const choices = ['', ...getUpNames(dolls.crowd.controller)];
  return [
    savedWish(dolls, choices, 'faceUp'),
    savedWish(dolls, choices, 'faceDown'),
    savedProgress(dolls, choices),
    savedInterruption(dolls, choices),
  ];
}

/** A clip that its library has lost counts as none. */
function indexOf(choices: readonly string[], name = ''): number {
  return Math.max(choices.indexOf(name), 0);
}

/** One of the motions of a character that will get up once it sleeps. */
function savedWish(dolls: Dolls, choices: readonly string[], option: 'faceUp' | 'faceDown'): SavedValue {
  const { waiting } = dolls.getUps;
  return {
    kind: 'modifier',
    name: `ragdoll ${option}`,
    fields: ['motion', 'fade'],
    choices,
    read(slot, out, at) {
      const options = waiting.get(dolls.get(slot) as Doll);
      if (options) out.set([indexOf(choices, options[option]), options.fade ?? NO_FADE], at);
      return options !== undefined;
    },
    write(slot, [motion, seconds]) {
      const doll = dolls.get(slot);
      const fade = seconds < 0 ? undefined : Math.min(seconds, MAX_FADE_SECONDS);
      if (doll?.isDown)
        waiting.set(doll, { ...waiting.get(doll), [option]: choices[motion] || undefined, fade });
    },
  };
}

function savedProgress(dolls: Dolls, choices: readonly string[]): SavedValue {
  const { getUps, crowd } = dolls;
  return {
    kind: 'modifier',
    name: 'ragdoll get-up',
    fields: ['motion', 'age', 'fade', 'phase', 'tiltShare', 'tiltX', 'tiltY', 'tiltZ', 'tiltW'],
    choices,
    read(slot, out, at) {
      const getUp = getUps.active.get(dolls.get(slot) as Doll);
      if (!getUp) return false;
      const { motion, startedAt, fade, stance } = getUp;
      const phase = motion?.progress(slot)?.phase ?? 1;
      const age = crowd.time - startedAt;
      out.set([indexOf(choices, motion?.name), age, fade, phase, stance.tiltShare, ...xyzw(stance.tilt)], at);
      return true;
    },
    write(slot, [motion, age, fade, phase, tiltShare, ...tilt]) {
      const doll = dolls.get(slot);
      if (!doll?.isDown) return;
      // Its pose was of other bodies, so it falls again first.
      if (!doll.isPoseFinal) return void getUps.waiting.set(doll, { faceUp: choices[motion] || undefined });
      const isRotation = Math.abs(Math.hypot(...tilt) - 1) < 0.1;
      getUps.restore(doll, {
        name: choices[motion] || undefined,
        age: clamp(age, 0, MAX_AGE),
        fade: clamp(fade, 0, MAX_FADE_SECONDS),
        phase: clamp(phase, 0, 1),
        tiltShare: clamp(tiltShare, 0, 1),
        tilt: isRotation ? quaternionAt(quatd.normalize(tilt)) : NO_ROTATION,
      });
    },
  };
}

function savedInterruption(dolls: Dolls, choices: readonly string[]): SavedValue {
  const { interrupted, motions } = dolls.getUps;
  return {
    kind: 'modifier',
    name: 'ragdoll interrupted get-up',
    fields: ['motion', 'phase'],
    choices,
    read(slot, out, at) {
      const motion = interrupted.get(dolls.get(slot) as Doll);
      const progress = motion?.progress(slot);
      if (progress) out.set([indexOf(choices, motion?.name), progress.phase], at);
      return progress !== undefined;
    },
    write(slot, [index, phase]) {
      const doll = dolls.get(slot);
      if (!doll?.isDown || index === 0) return;
      const motion = motions.get(choices[index]);
      interrupted.set(doll, motion);
      motion.resume(slot, 0, { age: SWITCH_SECONDS, phase: clamp(phase, 0, 1) });
    },
  };
}
