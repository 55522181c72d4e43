import type { ActiveClip } from 'phalanx-gpu';
import { element } from '../../shared/page.js';
import { setAttributes, setText } from '../dom.js';
import type { Show } from '../stage/show.js';

const STEP = 1 / 30;
/** A loop's very end is its start, so the scrubber stops this many seconds short. */
const SHORT_OF_END = 1e-4;

/** Pause, speed and the timeline, which follows the clip with the largest weight. */
export class Transport {
  private readonly scrubber = element<HTMLInputElement>('#scrubber');
  private readonly speeds = element<HTMLSelectElement>('#speed');
  private readonly labels = { clip: element('#playing'), clock: element('#clock') };
  private isPaused = false;
  private show: Show | undefined;
  private time = 0;
  private duration = 0;

  constructor() {
    element('#pause').addEventListener('click', () => this.pause(!this.isPaused));
    element('#step-back').addEventListener('click', () => this.seek(this.time - STEP));
    element('#step-on').addEventListener('click', () => this.step());
    this.scrubber.addEventListener('pointerdown', () => this.pause(true));
    this.scrubber.addEventListener('input', () => this.seek(this.scrubber.valueAsNumber));
    element('canvas').addEventListener('keydown', (event) => {
      if (event.key !== ' ') return;
      event.preventDefault();
      this.pause(!this.isPaused);
    });
  }

  get speed(): number {
    return this.isPaused ? 0 : Number(this.speeds.value);
  }

  pause(isPaused: boolean): void {
    this.isPaused = isPaused;
    element('#pause').textContent = isPaused ? 'Play' : 'Pause';
  }

  /** Call it each frame, and at once for a new show. */
  update(show: Show, clips: readonly ActiveClip[]): void {
    const leader = clips.find(({ isAdditive }) => !isAdditive);
    this.show = show;
    this.time = leader?.time ?? 0;
    this.duration = leader ? show.crowd.clips.get(leader.clip).duration : 0;
    setAttributes(this.scrubber, { max: this.duration, disabled: this.duration === 0 });
    this.scrubber.valueAsNumber = this.time;
    setText(this.labels.clip, leader?.clip ?? 'Rest pose');
    setText(this.labels.clock, `${this.time.toFixed(2)} / ${this.duration.toFixed(2)} s`);
  }

  /** Not a seek, so that a graph's fades and transitions can be watched a step at a time. */
  private step(): void {
    this.pause(true);
    this.show?.crowd.engine.advance(STEP);
  }

  private seek(seconds: number): void {
    this.pause(true);
    this.time = Math.max(Math.min(seconds, this.duration - SHORT_OF_END), 0);
    this.show?.seek(this.time);
  }
}
