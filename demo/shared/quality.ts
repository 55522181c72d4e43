import type { RendererOptions } from 'phalanx-gpu/render';

/** How much a demo should ask of an adapter. */
export interface Quality {
  readonly adapterName: string;
  readonly isSoftware: boolean;
  readonly startCount: number;
  readonly triangleBudget: number;
  /** The limit for the canvas's drawing buffer. */
  readonly maxPixels: number;
  readonly renderer: RendererOptions;
}

export const MAX_COUNT = 1_000_000;
const SOFTWARE = {
  startCount: 100,
  triangleBudget: 80_000,
  maxPixels: 450_000,
  renderer: { antialias: false, shadows: { cascades: 1, resolution: 1024, distance: 22 } },
};
const HARDWARE = { startCount: 2000, triangleBudget: 8_000_000, maxPixels: 3_700_000, renderer: {} };

/** The size of crowd that the address asks for, as in `?count=5000`. */
export function askedCount(): number | undefined {
  const count = Math.floor(Number(new URLSearchParams(location.search).get('count')));
  return count > 0 ? Math.min(count, MAX_COUNT) : undefined;
}

/** @param isFull Uses the settings for a GPU even on a software adapter. */
export function chooseQuality({ adapterInfo }: GPUDevice, isFull = false): Quality {
  const { vendor, architecture, description, isFallbackAdapter } = adapterInfo;
  const adapterName = description || `${vendor} ${architecture}`.trim() || 'WebGPU';
  const isSoftware =
    !isFull && (isFallbackAdapter || /swiftshader|llvmpipe|lavapipe|basic render/i.test(adapterName));
  const quality = isSoftware ? SOFTWARE : HARDWARE;
  return { adapterName, isSoftware, ...quality, startCount: askedCount() ?? quality.startCount };
}

/** The size for a canvas's drawing buffer, given its size in the screen's pixels. */
export function drawingSize(width: number, height: number, maxPixels: number): [number, number] {
  const scale = Math.min(Math.sqrt(maxPixels / (width * height)), 1);
  return [Math.round(width * scale), Math.round(height * scale)];
}
