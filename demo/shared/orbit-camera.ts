import type { Camera } from 'phalanx-gpu/render';

export interface Orbit {
  target: [number, number, number];
  /** Metres from the target. */
  distance: number;
  /** Radians about +Y. At 0 the camera is on the target's +Z side. */
  yaw: number;
  /** Radians above the horizon. */
  pitch: number;
}

const FOV = 0.75;
const PITCH = { min: 0.02, max: 1.5 };
const DISTANCE = { min: 1, max: 1000 };
/** Seconds for the camera to make up two thirds of its lag behind the input. */
const EASE = 0.08;
/** Per key: how much it rotates, zooms and slides the camera, each second. */
const KEYS: Record<string, { rotate?: [number, number]; zoom?: number; slide?: [number, number] }> = {
  ArrowLeft: { rotate: [-1.5, 0] },
  ArrowRight: { rotate: [1.5, 0] },
  ArrowUp: { rotate: [0, 1] },
  ArrowDown: { rotate: [0, -1] },
  Equal: { zoom: -1.5 },
  Minus: { zoom: 1.5 },
  NumpadAdd: { zoom: -1.5 },
  NumpadSubtract: { zoom: 1.5 },
  KeyA: { slide: [-1, 0] },
  KeyD: { slide: [1, 0] },
  KeyW: { slide: [0, 1] },
  KeyS: { slide: [0, -1] },
};

const clamp = (value: number, { min, max }: typeof PITCH): number => Math.min(Math.max(value, min), max);

/** Drag or arrows rotate; wheel, pinch, + and - zoom; right-drag, two fingers or WASD slide over the ground. */
export class OrbitCamera {
  /** Where the camera is heading. Change it to move the camera from code. */
  readonly goal: Orbit;
  private readonly shown: Orbit;
  private readonly pointers = new Map<number, { x: number; y: number }>();
  private readonly held = new Set<string>();

  constructor(
    private readonly element: HTMLElement,
    start: Partial<Orbit> = {},
  ) {
    this.goal = { target: [0, 1, 0], distance: 12, yaw: 0.3, pitch: 0.3, ...start };
    this.shown = structuredClone(this.goal);
    element.tabIndex = 0;
    element.style.touchAction = 'none';
    element.focus();
    element.addEventListener('contextmenu', (event) => event.preventDefault());
    element.addEventListener('pointerdown', (event) => {
      element.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    });
    element.addEventListener('pointermove', (event) => this.drag(event));
    element.addEventListener('lostpointercapture', (event) => this.pointers.delete(event.pointerId));
    element.addEventListener('wheel', (event) => this.scroll(event), { passive: false });
    element.addEventListener('keydown', (event) => {
      if (!Object.hasOwn(KEYS, event.code) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.held.add(event.code);
    });
    element.addEventListener('keyup', (event) => this.held.delete(event.code));
    element.addEventListener('blur', () => this.held.clear());
  }

  /** Moves on by `dt` seconds, and returns the camera to render with. */
  update(dt: number): Camera {
    for (const code of this.held) {
      const { rotate = [0, 0], zoom = 0, slide = [0, 0] } = KEYS[code];
      this.rotate(rotate[0] * dt, rotate[1] * dt);
      this.zoom(zoom * dt);
      this.slide(slide[0] * dt, slide[1] * dt);
    }
    const { goal, shown } = this;
    const share = 1 - Math.exp(-dt / EASE);
    for (const key of ['distance', 'yaw', 'pitch'] as const) shown[key] += (goal[key] - shown[key]) * share;
    goal.target.forEach((value, axis) => (shown.target[axis] += (value - shown.target[axis]) * share));

    const { target, distance, yaw, pitch } = shown;
    const away = [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
    return {
      position: target.map((value, axis) => value + away[axis] * distance),
      target: [...target],
      fov: FOV,
    };
  }

  private drag(event: PointerEvent): void {
    const pointer = this.pointers.get(event.pointerId);
    if (!pointer) return;
    const right = (event.clientX - pointer.x) / this.element.clientHeight;
    const down = (event.clientY - pointer.y) / this.element.clientHeight;
    const other = [...this.pointers.values()].find((each) => each !== pointer);
    const gap = (): number => (other ? Math.hypot(other.x - pointer.x, other.y - pointer.y) + 1 : 1);
    const oldGap = gap();
    pointer.x = event.clientX;
    pointer.y = event.clientY;
    this.zoom(Math.log(oldGap / gap()));
    if (other || event.buttons > 1 || event.shiftKey)
      this.slide(-right / this.pointers.size, down / this.pointers.size);
    else this.rotate(-right * 3, down * 3);
  }

  private scroll(event: WheelEvent): void {
    event.preventDefault();
    this.zoom(event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.0015 : 0.04));
  }

  private rotate(yaw: number, pitch: number): void {
    this.goal.yaw += yaw;
    this.goal.pitch = clamp(this.goal.pitch + pitch, PITCH);
  }

  private zoom(logarithm: number): void {
    this.goal.distance = clamp(this.goal.distance * Math.exp(logarithm), DISTANCE);
  }

  /** The arguments are multiples of the camera's distance. */
  private slide(right: number, ahead: number): void {
    const { target, yaw, distance } = this.goal;
    target[0] += (Math.cos(yaw) * right - Math.sin(yaw) * ahead) * distance;
    target[2] -= (Math.sin(yaw) * right + Math.cos(yaw) * ahead) * distance;
  }
}
