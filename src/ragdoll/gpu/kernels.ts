// Joins the files of shaders/ragdoll into whole kernels. The solver has its own.
import cells from '../../../shaders/common/cells.wgsl?raw';
import geometry from '../../../shaders/modifiers/stack/geometry.wgsl?raw';
import capture from '../../../shaders/ragdoll/capture.wgsl?raw';
import drivenJoints from '../../../shaders/ragdoll/driven-joints.wgsl?raw';
import footprint from '../../../shaders/ragdoll/footprint.wgsl?raw';
import moveCharacters from '../../../shaders/ragdoll/move-characters.wgsl?raw';
import origin from '../../../shaders/ragdoll/origin.wgsl?raw';
import cleanStack from '../../../shaders/ragdoll/overlay/clean-stack.wgsl?raw';
import inStack from '../../../shaders/ragdoll/overlay/in-stack.wgsl?raw';
import overPalette from '../../../shaders/ragdoll/overlay/over-palette.wgsl?raw';
import overlay from '../../../shaders/ragdoll/overlay/overlay.wgsl?raw';
import paletteJoints from '../../../shaders/ragdoll/palette-joints.wgsl?raw';
import poseRow from '../../../shaders/ragdoll/pose-row.wgsl?raw';
import publish from '../../../shaders/ragdoll/publish.wgsl?raw';
import standing from '../../../shaders/ragdoll/standing.wgsl?raw';
import undoRootModifiers from '../../../shaders/ragdoll/undo-root-modifiers.wgsl?raw';
import type { GpuContext } from '../../gpu/context.js';
import type { Kernel } from '../../gpu/passes/kernel.js';
import { basePrelude, characterPrelude, compileKernels, visiblePrelude } from '../../gpu/shader-library.js';
import { ownersTransformPrelude } from '../../gpu/simulate/world-transforms.js';
import { stackPrelude } from '../../gpu/stack/stack-shaders.js';
import { STEP_SECONDS } from '../../simulation/system.js';
import { wgslConstants } from '../../wgsl/constants.js';
import { CAPTURE, ENTRY, ENTRY_SPACE, POSE, REPORT, STATUS } from '../layout.js';
import { statePrelude } from '../ragdoll-shaders.js';
import type { RagdollSetup } from '../setup.js';
import { drivenCapacity } from './joint-data.js';
import { EDIT_RECORD_WGSL } from '../../gpu/record-wgsl.js';

export { capture as CAPTURE_WGSL };

export type RagdollKernels = Readonly<
  Record<'capture' | 'publish' | 'moveCharacters' | 'undoRootModifiers' | 'overPalette', Kernel>
>;

export type InStackKernels = Readonly<Record<'inStack' | 'cleanStack', Kernel>>;

/** The driven joints and the pose rows. One storage buffer. */
function posePrelude(setup: RagdollSetup): string {
  return [
    wgslConstants(POSE, 'POSE_'),
    wgslConstants(REPORT, 'REPORT_'),
    wgslConstants(STATUS, 'STATUS_'),
    wgslConstants(ENTRY, 'ENTRY_'),
    wgslConstants(ENTRY_SPACE, 'ENTRY_SPACE_'),
    wgslConstants({ drivenCapacity: drivenCapacity(setup) }),
    drivenJoints,
    poseRow,
  ].join('\n');
}

export function compileRagdollKernels(context: GpuContext, setup: RagdollSetup): Promise<RagdollKernels> {
  const poses = posePrelude(setup);
  const awake = [statePrelude(), poses, footprint];
  return compileKernels(context, {
    capture: [
      visiblePrelude(),
      EDIT_RECORD_WGSL,
      ...awake,
      wgslConstants(CAPTURE, 'CAPTURE_'),
      paletteJoints,
      standing,
      capture,
    ],
    publish: [basePrelude(), ...awake, wgslConstants({ STEP_SECONDS }), origin, publish],
    moveCharacters: [characterPrelude(), poses, moveCharacters],
    undoRootModifiers: [ownersTransformPrelude(), geometry, poses, undoRootModifiers],
    overPalette: [
      visiblePrelude(),
      EDIT_RECORD_WGSL,
      cells,
      geometry,
      poses,
      paletteJoints,
      overlay,
      overPalette,
    ],
  });
}

/** @param stackData The stack's shared data, whose length decides how it is bound. */
export function compileInStackKernels(
  context: GpuContext,
  setup: RagdollSetup,
  stackData: Uint32Array,
): Promise<InStackKernels> {
  const prelude = [
    visiblePrelude(),
    EDIT_RECORD_WGSL,
    cells,
    stackPrelude(stackData, true),
    posePrelude(setup),
    overlay,
  ];
  return compileKernels(context, { inStack: [...prelude, inStack], cleanStack: [...prelude, cleanStack] });
}
