import type { EngineStats } from 'phalanx-gpu';
import { make } from '../shared/controls.js';
import { element } from '../shared/page.js';

/** Main-thread milliseconds, summed over some frames. */
export interface CpuTimes {
  frames: number;
  engine: number;
  game: number;
}

export const whole = (value: number): string => Math.round(value).toLocaleString('en');
const milliseconds = (value: number): string => `${value.toFixed(2)} ms`;

export function showTimings(stats: EngineStats, cpu: CpuTimes, framesPerSecond: number): void {
  const passes = Object.entries(stats.gpuMs);
  const gpu = passes.reduce((sum, [, time]) => sum + time, 0);
  const rows = [
    ['Frames a second', framesPerSecond.toFixed(framesPerSecond < 10 ? 1 : 0)],
    ['CPU: animation', milliseconds(cpu.engine / cpu.frames)],
    ['CPU: this page’s steering', milliseconds(cpu.game / cpu.frames)],
    ['GPU: animation', passes.length > 0 ? milliseconds(gpu) : 'no timestamps'],
    ...passes.map(([name, time]) => [`    ${name}`, milliseconds(time)]),
    ['Posed, with props', whole(stats.posed)],
    ['Ticked on the CPU', whole(stats.ticked)],
    ['Triangles, with shadows', whole(stats.triangles)],
    ['Uploaded', `${whole(stats.bytesUploaded / 1024)} KiB`],
    ['GPU memory for animation', `${whole(stats.memory.total / 2 ** 20)} MiB`],
  ];
  element('#stats').replaceChildren(
    ...rows.flatMap(([name, value]) => [make('dt', {}, name), make('dd', {}, value)]),
  );
}
