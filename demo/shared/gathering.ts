import type { Crowd } from 'phalanx-gpu';
import { COLORS } from './colors.js';

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
/** Square metres per character. */
const ROOM = 3.2;
const CLIPS = ['idle', 'idle', 'walk', 'walk', 'walk', 'run', 'run', 'fall', 'roll'];
const SECONDS_PER_CLIP = 7;
/** A limit for the whole crowd, which keeps the page's own work small at any size. */
const MAX_CHANGES_PER_SECOND = 3000;

const pick = <T>(list: readonly T[]): T => list[Math.floor(Math.random() * list.length)];

/** Mannequins in a disc, each on its own clip, time and speed, now and then fading to another. */
export class Gathering {
  private readonly ids: number[] = [];
  private changesDue = 0;

  constructor(private readonly crowd: Crowd) {}

  /** Grows outward like a sunflower's seeds, so nobody has to move. */
  resize(count: number): void {
    const { crowd, ids } = this;
    crowd.despawn(ids.splice(count));
    while (ids.length < count) {
      const radius = Math.sqrt((ids.length * ROOM) / Math.PI);
      const around = ids.length * GOLDEN_ANGLE;
      const heading = Math.sin(around) * 0.5 + (Math.random() - 0.5) * 1.4;
      const id = crowd.spawn({
        position: [Math.sin(around) * radius, 0, Math.cos(around) * radius],
        rotation: [0, Math.sin(heading / 2), 0, Math.cos(heading / 2)],
        scale: 0.92 + Math.random() * 0.16,
      });
      const band = Math.floor(Math.sqrt(radius) * 1.5 + Math.random() * 2.5);
      crowd.setTint(id, COLORS[band % COLORS.length]);
      this.playAny(id, 0);
      ids.push(id);
    }
  }

  update(dt: number): void {
    this.changesDue += dt * Math.min(this.ids.length / SECONDS_PER_CLIP, MAX_CHANGES_PER_SECOND);
    for (; this.changesDue >= 1 && this.ids.length > 0; this.changesDue--)
      this.playAny(pick(this.ids), 0.3 + Math.random() * 0.5);
  }

  private playAny(id: number, fade: number): void {
    const name = pick(CLIPS);
    const time = Math.random() * this.crowd.character.clips.get(name).duration;
    this.crowd.play(id, name, { fade, time, speed: 0.85 + Math.random() * 0.3 });
  }
}
