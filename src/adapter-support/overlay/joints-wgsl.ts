import code from '../../../shaders/adapter-support/joints.wgsl?raw';

/**
 * WGSL to add to `drawing.wgsl`. It declares `phalanxCharacterPosition`, `phalanxCharacterMatrix` and
 * `phalanxJointMatrix`, and needs no further binding. See docs/overlays.md.
 */
export const JOINTS_WGSL: string = code;
