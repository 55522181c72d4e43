import { saveScreenshot } from '../support/screenshot.js';

/** What to draw beside the trails. Coordinates are world x and z. */
export interface TrailScene {
  /** Of the discs at the trails' ends: one for all, or one each. Default 0.25. */
  radius?: number | ArrayLike<number>;
  /** Line segments: x0, z0, x1, z1. */
  walls?: ArrayLike<number>[];
  /** A level's triangles, with xyz positions. Higher ones are darker, and upright ones show as lines. */
  level?: { positions: ArrayLike<number>; indices: ArrayLike<number> };
  /** A CSS colour for an agent. By default the hue goes round once over all agents. */
  color?: (agent: number) => string;
  /** The part to show: least x, least z, greatest x, greatest z. By default, all trails and walls. */
  bounds?: number[];
}

const IMAGE_SIZE = 1000;
const MARGIN = 1;

/** Records where agents have been, and draws that from above, with +x to the right and +z down. */
export class Trails {
  /** Each has xyz per agent. */
  readonly frames: Float64Array[] = [];

  /** Adds a copy of all agents' positions, xyz each. */
  record(positions: ArrayLike<number>): void {
    this.frames.push(Float64Array.from(positions));
  }

  /** Writes .cache/screenshots/trails-NAME.png. */
  async save(name: string, scene: TrailScene = {}): Promise<void> {
    const [left, top, right, bottom] = scene.bounds ?? this.bounds(scene.walls ?? []);
    const scale = IMAGE_SIZE / Math.max(right - left, bottom - top);
    const canvas = document.createElement('canvas');
    canvas.width = Math.ceil((right - left) * scale);
    canvas.height = Math.ceil((bottom - top) * scale);
    const context = canvas.getContext('2d')!;
    context.fillStyle = 'white';
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);

    context.lineWidth = 1 / scale;
    if (scene.level) drawLevel(context, scene.level);
    this.drawAgents(context, scene);
    context.lineWidth = 3 / scale;
    context.strokeStyle = 'black';
    for (const wall of scene.walls ?? []) {
      context.beginPath();
      context.moveTo(wall[0], wall[1]);
      context.lineTo(wall[2], wall[3]);
      context.stroke();
    }
    await saveScreenshot(`trails-${name}`, canvas);
  }

  private drawAgents(context: CanvasRenderingContext2D, { radius = 0.25, color }: TrailScene): void {
    const last = this.frames[this.frames.length - 1];
    const count = last.length / 3;
    const colorOf = color ?? ((agent: number): string => `hsl(${(360 * agent) / count} 80% 42%)`);
    context.globalAlpha = 0.5;
    for (let agent = 0; agent < count; agent++) {
      context.strokeStyle = colorOf(agent);
      context.beginPath();
      for (const frame of this.frames) context.lineTo(frame[3 * agent], frame[3 * agent + 2]);
      context.stroke();
    }
    // The discs are translucent, so that overlaps show.
    context.globalAlpha = 0.7;
    context.strokeStyle = 'black';
    for (let agent = 0; agent < count; agent++) {
      const size = typeof radius === 'number' ? radius : radius[agent];
      context.fillStyle = colorOf(agent);
      context.beginPath();
      context.arc(last[3 * agent], last[3 * agent + 2], size, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    }
    context.globalAlpha = 1;
  }

  private bounds(walls: ArrayLike<number>[]): number[] {
    const bounds = [Infinity, Infinity, -Infinity, -Infinity];
    const include = (x: number, z: number): void => {
      bounds[0] = Math.min(bounds[0], x - MARGIN);
      bounds[1] = Math.min(bounds[1], z - MARGIN);
      bounds[2] = Math.max(bounds[2], x + MARGIN);
      bounds[3] = Math.max(bounds[3], z + MARGIN);
    };
    for (const frame of this.frames) {
      for (let i = 0; i < frame.length; i += 3) include(frame[i], frame[i + 2]);
    }
    for (const wall of walls) {
      include(wall[0], wall[1]);
      include(wall[2], wall[3]);
    }
    return bounds;
  }
}

function drawLevel(context: CanvasRenderingContext2D, level: NonNullable<TrailScene['level']>): void {
  const { positions, indices } = level;
  const triangles = Array.from({ length: indices.length / 3 }, (_, triangle) => {
    const corners = [0, 1, 2].map((corner) => 3 * indices[3 * triangle + corner]);
    return { corners, height: Math.max(...corners.map((at) => positions[at + 1])) };
  }).sort((a, b) => a.height - b.height);
  const lowest = triangles[0].height;
  const range = triangles[triangles.length - 1].height - lowest || 1;
  for (const { corners, height } of triangles) {
    context.fillStyle = context.strokeStyle = `hsl(0 0% ${95 - (35 * (height - lowest)) / range}%)`;
    context.beginPath();
    for (const at of corners) context.lineTo(positions[at], positions[at + 2]);
    context.closePath();
    context.fill();
    context.stroke();
  }
}
