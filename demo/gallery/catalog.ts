export interface Example {
  readonly title: string;
  readonly about: string;
  /** In demo/examples. The first is the one that runs, and gives the example its name. */
  readonly files: readonly string[];
}

const example = (title: string, about: string, ...files: string[]): Example => ({ title, about, files });

export const GROUPS: Readonly<Record<string, readonly Example[]>> = {
  Animation: [
    example(
      'Locomotion',
      'A velocity is all that they need to start, walk, run, turn and stop. Drag the goal.',
      'locomotion.ts',
    ),
    example(
      'Blend spaces',
      'Two parameters mix six gaits, which stay in step. Drag the velocity.',
      'blend-space.ts',
    ),
    example(
      'State machine',
      'Conditions, triggers and travel, with fades that can be interrupted.',
      'state-machine.ts',
    ),
    example(
      'Layers and one-shots',
      'A masked layer, an additive bow and a wave, over any gait.',
      'layers.ts',
    ),
    example(
      'Variety',
      'Random starts, speeds, choices and delays keep the teal squad out of lockstep. The red one has none.',
      'variety.ts',
    ),
    example(
      'Stadium',
      'A wave goes round. Far spectators share poses, and keep their own seats and tints.',
      'stadium.ts',
    ),
    example(
      'Root motion and events',
      'The clips move the characters, and each footstep event leaves a mark.',
      'root-motion.ts',
    ),
    example(
      'Outfits',
      'One crowd, in which each chooses a hat, clothes, colours and a pattern.',
      'outfits.ts',
    ),
    example('Morphs', 'A clip drives the squash and the blink, and code sets each one’s mood.', 'morphs.ts'),
    example(
      'Curves',
      'Curves in the clips flash the materials on a hit, and dissolve the fallen.',
      'curves.ts',
    ),
    example('Attachments', 'Props are crowds too, and follow their joints on the GPU.', 'attachments.ts'),
    example(
      'Retargeting',
      'The mannequin’s clips on rigs with other names, axes and proportions.',
      'retargeting.ts',
    ),
  ],
  Agents: [
    example(
      'Avoidance',
      'Everyone on a circle crosses to the other side. Drag the hero through them.',
      'avoidance.ts',
    ),
    example(
      'Navigation',
      'People stroll through a three.js level. Click to call them, and shut the gate in their way.',
      'navigation.ts',
      'navigation-town.ts',
    ),
    example(
      'Battle',
      'Each soldier chases its nearest enemy, on the GPU. Select some, and send them to the flag.',
      'battle.ts',
    ),
  ],
  Physics: [
    example(
      'Ragdolls',
      'Click someone to hit them, or the ground for an explosion. They all get up again.',
      'ragdolls.ts',
      'ragdolls-arena.ts',
    ),
    example(
      'Rapier',
      'Three runners become Rapier’s rigid bodies, and knock over its crates. The onlookers cost it nothing.',
      'rapier.ts',
      'rapier-ragdoll.ts',
    ),
  ],
  Modifiers: [
    example('Two-bone IK', 'An arm with a pole, and a leg. Drag the targets.', 'two-bone-ik.ts'),
    example(
      'FABRIK, CCD and Jacobian IK',
      'Three solvers on the same chain. Drag the targets.',
      'chain-ik.ts',
    ),
    example('Spline IK', 'A chain laid along a curve. Drag its points.', 'spline-ik.ts'),
    example('Look-at', 'Chest, neck and head share the turn, within limits. Drag the target.', 'look-at.ts'),
    example('Foot placement', 'A walk made for a flat floor, fitted to rough ground.', 'foot-placement.ts'),
    example('Springs', 'Capes in a gusty wind, kept out of the body by colliders.', 'springs.ts'),
    example(
      'A custom modifier',
      'A few lines of WGSL become a modifier with per-character inputs.',
      'custom-modifier.ts',
    ),
  ],
  'Your renderer': [
    example(
      'three.js',
      'A crowd is one object in a WebGPURenderer scene, with its lights and shadows.',
      'three.ts',
    ),
    example(
      'Bars, rings and outlines',
      'Placed by the GPU in a three.js scene. Click someone to select them.',
      'overlays.ts',
    ),
    example('React Three Fiber', 'A crowd as a component, sized by React state.', 'react-three-fiber.tsx'),
    example('Babylon.js', 'A crowd is one mesh in a WebGPUEngine scene.', 'babylon.ts'),
    example('Raw WebGPU', 'Phalanx culls and poses. The shader and the draws are your own.', 'raw-webgpu.ts'),
    example(
      'In a worker',
      'The engine and the renderer run in a worker. The page only sends the camera.',
      'worker.ts',
      'worker-thread.ts',
    ),
  ],
};

export const EXAMPLES = Object.values(GROUPS).flat();

/** As in `examples/index.html?name=springs`. */
export const nameOf = ({ files }: Example): string => files[0].replace(/\.tsx?$/, '');
