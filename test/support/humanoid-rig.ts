// Generated humanoids: one body in many naming schemes, units, axes and rest poses, and motions for it.
// The maths is three.js's, so that it shares nothing with the code under test.
import { createCharacter, createClip, createMesh, createSkeleton } from 'phalanx-gpu';
import { Euler, Matrix4, Quaternion, Vector3 } from 'three';
import { seededRandom } from './random.js';
import { RIG_SCHEMES } from './rig-schemes.js';

export { RIG_SCHEMES };

const SIDED = /^(Shoulder|Upper[AL]|Lower|Hand|Foot|Toes|Eye|Thumb|Index|Middle|Ring|Little|Hair|Skirt|Pole)/;

/** Landmark name to parent, position and end, in metres, in a T-pose that faces +Z. */
function buildBody({ leg = 1, shin = 1, arm = 1, width = 1, foot = 1 }) {
  const body = new Map();
  const add = (name, parent, offset, tail = [0, 0, 0], mirror = 1) => {
    const vector = ([x, y, z]) => new Vector3(x * mirror, y, z);
    const position = vector(offset).add(body.get(parent)?.position ?? new Vector3());
    body.set(name, { parent, position, tail: vector(tail) });
  };
  const chain = (parent, start, links, side = '', mirror = 1) =>
    Object.entries(links).reduce((offset, [name, tail]) => {
      add(side + name, parent, offset, tail, mirror);
      parent = side + name;
      return tail;
    }, start);
  add('Root', undefined, [0, 0, 0]);
  chain('Root', [0, 0.13 + 0.43 * leg + 0.41 * leg * shin, 0], {
    Hips: [0, 0.09, 0], Spine: [0, 0.13, 0], Chest: [0, 0.13, 0], UpperChest: [0, 0.17, 0], Neck: [0, 0.09, 0.01], Head: [0, 0.2, 0],
  }); // prettier-ignore
  add('Jaw', 'Head', [0, 0, 0.04]);
  for (const [side, mirror] of [
    ['Left', 1],
    ['Right', -1],
  ]) {
    const limb = (parent, start, links) => chain(parent, start, links, side, mirror);
    limb('Head', [0.03, 0.07, 0.08], { Eye: [0, 0, 0.01] });
    limb('Head', [0.08, 0.12, -0.06], { Hair: [0.15, -0.7, -0.1] });
    limb('Hips', [0.13, 0, 0.05], { Skirt: [0.1, -0.35, 0.05] });
    limb('Root', [0.1, 0.5, 0.6], { Pole: [0, 0.1, 0] });
    limb('UpperChest', [0.03, 0.11, 0.02], {
      Shoulder: [0.15 * width, 0, -0.02], UpperArm: [0.28 * arm, 0, 0], LowerArm: [0.26 * arm, 0, 0], Hand: [0.09, 0, 0],
    }); // prettier-ignore
    limb('Hips', [0.09 * width, -0.05, 0], {
      UpperLeg: [0, -0.43 * leg, 0], LowerLeg: [0, -0.41 * leg * shin, 0], Foot: [0, -0.06, 0.13 * foot], Toes: [0, 0, 0.07 * foot],
    }); // prettier-ignore
    const thumb = [0.025, -0.008, 0.022];
    limb(`${side}Hand`, [0.02, -0.01, 0.025], {
      ThumbMetacarpal: thumb,
      ThumbProximal: thumb,
      ThumbDistal: thumb,
    });
    ['Index', 'Middle', 'Ring', 'Little'].forEach((finger, i) => {
      const z = 0.025 - 0.02 * i;
      limb(`${side}Hand`, [0.025, 0, z * 0.6], { [`${finger}Palm`]: [0.06, 0, 0] });
      limb(`${side}Hand`, [0.09, 0, z], {
        [`${finger}Proximal`]: [0.04, 0, 0], [`${finger}Intermediate`]: [0.025, 0, 0], [`${finger}Distal`]: [0.02, 0, 0],
      }); // prettier-ignore
    });
  }
  return body;
}

function readScheme({ chains, sides }) {
  const joints = new Map();
  for (const chain of chains) {
    ['Left', 'Right'].forEach((side, s) => {
      const [first, ...links] = chain
        .replaceAll('$', sides[s])
        .split('>')
        .map((link) => link.trim());
      let parent = first || undefined;
      for (const link of links) {
        const [, name, isControl, place, along] = /^(.+)=(!?)(\w+)(?:\+(.+))?$/.exec(link);
        const landmark = SIDED.test(place) ? side + place : place;
        const isBone = !isControl && !along && !place.endsWith('Palm');
        if (!joints.has(name))
          joints.set(name, { name, parent, landmark, along: Number(along ?? 0), isControl, isBone });
        parent = name;
      }
    });
  }
  return [...joints.values()];
}

/** A scheme's names, by bone. */
export const schemeBones = (scheme) =>
  Object.fromEntries(
    readScheme(RIG_SCHEMES[scheme]).flatMap(({ landmark, name, isBone }) =>
      isBone ? [[landmark, name]] : [],
    ),
  );

/** Gives the left side's turns to the right side too, mirrored. */
export const bothSides = (turns) =>
  Object.fromEntries(
    Object.entries(turns).flatMap(([bone, [x, y, z]]) => [
      [`Left${bone}`, [x, y, z]],
      [`Right${bone}`, [x, -y, -z]],
    ]),
  );

/** Poses are turns from the T-pose: bone name to XYZ Euler angles. `travel` moves the hips, in metres. */
export const REST_POSES = {
  T: {},
  A: bothSides({ UpperArm: [0, 0, -0.8] }),
  armsDown: bothSides({ UpperArm: [0, 0, -1.5] }),
  relaxed: bothSides({
    UpperArm: [0, -0.1, -0.9],
    LowerArm: [0, -0.6, 0],
    UpperLeg: [0, 0, 0.15],
    IndexProximal: [0, 0, -0.4],
  }),
};

/** Two seconds that use every limb, and travel 1.5 m. */
export function exercise(time) {
  const [s, c] = [Math.sin(time * Math.PI), Math.cos(time * Math.PI)];
  return {
    travel: [0.1 * s, -0.05 * s * s, 0.75 * time],
    Hips: [0.1 * s, 0.5 * s, 0],
    Spine: [0.3 * s, -0.2 * c, 0.1],
    Head: [-0.2 * c, 0.6 * s, 0],
    LeftUpperArm: [0.5 * c, 0.6 * s, -1 + 0.5 * c],
    RightUpperArm: [-0.4, 0.6 * s, 0.2 - s],
    ...bothSides({
      LowerArm: [0, -0.9 - 0.7 * s, 0],
      Hand: [0.6 * c, 0, 0.4 * s],
      IndexProximal: [0, 0, -0.6 - 0.5 * s],
    }),
    LeftUpperLeg: [-0.3 + 0.6 * s, 0.2 * c, 0.1],
    RightUpperLeg: [-0.3 - 0.6 * s, 0, -0.1],
    LeftLowerLeg: [0.6 + 0.5 * c, 0, 0],
    RightLowerLeg: [0.6 - 0.5 * c, 0, 0],
    ...bothSides({ Foot: [0.2 * c, 0, 0] }),
  };
}

/**
 * Builds a humanoid with one clip, 'motion'. Options, all optional:
 * - `scheme`: a key of RIG_SCHEMES; `restPose`: a key of REST_POSES, or a pose
 * - `unit`: file units per metre; `orientation`: Euler angles that turn +Y up and +Z forward into the file's axes
 * - `randomAxes`, `meaninglessNames`, and the `seed` for both
 * - `proportions`: factors for { leg, shin, arm, width, foot }
 * - `shoes`: { heel, tip }, the metres behind and ahead of the ankle that a box on each foot reaches
 * - `motion`: seconds to a pose; `duration`; `fps`
 *
 * Returns the `character`, its true `bones` (bone name to joint name), and `toMetres`, a Matrix4 that undoes
 * the unit and the orientation.
 */
export function humanoidRig(options = {}) {
  const { scheme = 'mixamo', restPose = 'T', unit = 1, orientation = [0, 0, 0], seed = 1 } = options;
  const { motion = exercise, duration = 2, fps = 30 } = options;
  const random = seededRandom(seed);
  const body = buildBody(options.proportions ?? {});
  const joints = readScheme(RIG_SCHEMES[scheme]);
  const turn = (angles = [0, 0, 0]) => new Quaternion().setFromEuler(new Euler(...angles));
  const one = new Vector3(1, 1, 1);
  const toFile = new Matrix4().compose(new Vector3(), turn(orientation), one.clone().multiplyScalar(unit));
  const axes = joints.map(() =>
    turn(options.randomAxes ? [random() * 7, random() * 7, random() * 7] : undefined),
  );
  const names = joints.map(({ name }, i) =>
    options.meaninglessNames ? `j${Math.floor(random() * 1e4)}_${i}` : name,
  );
  const parents = joints.map(({ parent }) => joints.findIndex(({ name }) => name === parent));

  function localPose(pose) {
    const posed = new Map();
    for (const [name, { parent, position }] of body) {
      const offset = position.clone().sub(body.get(parent)?.position ?? new Vector3());
      if (name === 'Hips') offset.add(new Vector3(...(pose.travel ?? [0, 0, 0])));
      if (name === 'Root') offset.add(new Vector3(...(pose.rootTravel ?? [0, 0, 0])));
      posed.set(
        name,
        new Matrix4().compose(offset, turn(pose[name]), one).premultiply(posed.get(parent) ?? new Matrix4()),
      );
    }
    const models = joints.map(({ landmark, along, isControl }, i) => {
      const { position, tail } = body.get(landmark);
      const frame = isControl ? new Matrix4().setPosition(position) : posed.get(landmark);
      const model = new Matrix4().compose(tail.clone().multiplyScalar(along), axes[i], one);
      return model.premultiply(frame).premultiply(toFile).scale(one.clone().divideScalar(unit));
    });
    return models.map((model, i) => {
      const local = parents[i] < 0 ? model : models[parents[i]].clone().invert().multiply(model);
      const [translation, rotation] = [new Vector3(), new Quaternion()];
      local.decompose(translation, rotation, new Vector3());
      return { translation: translation.toArray(), rotation: rotation.toArray() };
    });
  }

  const skeleton = createSkeleton({
    name: `${scheme} rig`,
    joints: localPose(REST_POSES[restPose] ?? restPose).map((rest, i) => ({
      name: names[i],
      parent: parents[i],
      ...rest,
    })),
  });
  const times = Array.from({ length: Math.round(duration * fps) + 1 }, (_, key) => key / fps);
  const frames = times.map((time) => localPose(motion(time)));
  const tracks = names.flatMap((joint, i) =>
    ['translation', 'rotation'].map((path) => ({
      joint,
      path,
      times,
      values: frames.flatMap((frame) => frame[i][path]),
    })),
  );
  const meshes = options.shoes ? ['Left', 'Right'].flatMap((side) => shoeMeshes(side, options.shoes)) : [];

  /** Rigid, and flat on the ground in the T-pose. The front is on the toe joint, if there is one. */
  function shoeMeshes(side, { heel, tip }) {
    const [foot, toes] = ['Foot', 'Toes'].map((bone) =>
      joints.findIndex(({ landmark, isBone }) => isBone && landmark === side + bone),
    );
    const ankle = body.get(`${side}Foot`).position;
    const ball = body.get(`${side}Toes`).position.z;
    const pieces = toes < 0 ? [[foot, -heel, tip]] : [[foot, -heel, ball], [toes, ball, tip]]; // prettier-ignore
    return pieces.map(([joint, back, front]) => {
      const corners = [-0.05, 0.05].flatMap((x) =>
        [0, 0.04].flatMap((y) => [back, front].map((z) => new Vector3(ankle.x + x, y, z))),
      );
      const positions = corners.flatMap((corner) =>
        corner
          .sub(body.get(joints[joint].landmark).position)
          .applyQuaternion(axes[joint].clone().invert())
          .multiplyScalar(unit)
          .toArray(),
      );
      return createMesh({ skeleton, name: side, joint, positions, indices: [0, 1, 4, 1, 5, 4] });
    });
  }

  return {
    character: createCharacter({
      skeleton,
      meshes,
      clips: [createClip({ name: 'motion', skeleton, tracks })],
    }),
    bones: Object.fromEntries(
      joints.flatMap(({ landmark, isBone }, i) => (isBone ? [[landmark, names[i]]] : [])),
    ),
    toMetres: toFile.clone().invert(),
  };
}
