import { createCharacter, createMesh, createSkeleton, type Character } from 'phalanx-gpu';
import { vec3 } from 'wgpu-matrix';
import { ball, bar, merge, triples, type Shape, type Vector } from './shapes.js';

/** Lengths in metres. `girth` is a limb's radius. */
export interface RobotBuild {
  leg: number;
  arm: number;
  torso: number;
  girth: number;
}

type Bone = [name: string, parent: string | undefined, offset: Vector];

function listBones({ leg, arm, torso, girth }: RobotBuild): Bone[] {
  const limbs = Object.entries({ l: 1, r: -1 }).flatMap(([side, x]): Bone[] => {
    const halfArm = [x * arm * 0.35, -arm * 0.35, 0];
    return [
      [`upperarm_${side}`, 'spine_02', [x * girth * 3, torso * 0.4, 0]],
      [`lowerarm_${side}`, `upperarm_${side}`, halfArm],
      [`hand_${side}`, `lowerarm_${side}`, halfArm],
      [`thigh_${side}`, 'pelvis', [x * girth * 1.4, -0.04, 0]],
      [`calf_${side}`, `thigh_${side}`, [0, -leg / 2, 0.01]],
      [`foot_${side}`, `calf_${side}`, [0, -leg / 2, -0.01]],
      [`ball_${side}`, `foot_${side}`, [0, -0.06, 0.15]],
    ];
  });
  return [
    ['pelvis', undefined, [0, leg + 0.12, 0]],
    ['spine_01', 'pelvis', [0, torso * 0.2, 0]],
    ['spine_02', 'spine_01', [0, torso * 0.3, 0]],
    ['head', 'spine_02', [0, torso * 0.55, 0]],
    ...limbs,
  ];
}

/** A humanoid with no clips and nothing in common with the mannequin: other names and axes, 18 joints, an A-pose. */
export function createRobot(build: RobotBuild): Character {
  const { torso, girth } = build;
  const bones = listBones(build);
  const skeleton = createSkeleton({
    name: 'robot',
    joints: bones.map(([name, parent, translation]) => ({ name, parent, translation })),
  });
  const places = new Map<string | undefined, Vector>([[undefined, [0, 0, 0]]]);
  const shell: [string, Shape][] = [];
  const frame: [string, Shape][] = [];
  const at = (joint: string | undefined, offset = [0, 0, 0]): Vector => [
    ...vec3.add(places.get(joint)!, offset),
  ];
  for (const [name, parent, offset] of bones) {
    places.set(name, at(parent, offset));
    if (name.startsWith('ball')) continue;
    if (name.startsWith('foot'))
      shell.push([name, ball(at(name, [0, -0.03, 0.06]), [girth * 1.1, 0.05, 0.16], 12, 0.5)]);
    else
      frame.push([name, ball(at(name), Array(3).fill(girth * (name.startsWith('spine') ? 1.5 : 1.05)), 10)]);
    if (parent && /lowerarm|hand|calf|foot/.test(name))
      shell.push([parent, bar(at(parent), at(name), girth)]);
  }
  shell.push(
    ['pelvis', ball(at('pelvis'), [girth * 2.2, 0.08, girth * 1.6], 14, 0.5)],
    ['spine_02', ball(at('spine_02', [0, torso * 0.2, 0]), [girth * 2.7, torso * 0.33, girth * 2], 16, 0.5)],
    ['head', ball(at('head', [0, 0.16, 0]), [0.18, 0.13, 0.16], 16, 0.5)],
  );
  frame.push(['head', ball(at('head', [0, 0.17, 0.09]), [0.14, 0.05, 0.09], 12, 0.4)]);

  const meshes = [shell, frame].map((parts) => {
    const joints = parts.flatMap(([joint, { positions }]) =>
      triples(positions).map(() => skeleton.joint(joint)),
    );
    const baseColor = parts === shell ? [1, 1, 1, 1] : [0.06, 0.06, 0.07, 1];
    const shape = merge(...parts.map(([, part]) => part));
    return createMesh({
      skeleton,
      ...shape,
      joints,
      weights: joints.map(() => 1),
      material: { baseColor, roughness: 0.35 },
    });
  });
  return createCharacter({ name: 'robot', skeleton, meshes });
}
