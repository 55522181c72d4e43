import { GltfBuilder, turn } from './gltf-builder.js';

const side = (name, x) => [
  [`${name}UpperLeg`, 'hips', [0.1 * x, 0, 0]],
  [`${name}LowerLeg`, `${name}UpperLeg`, [0, -0.45, 0]],
  [`${name}Foot`, `${name}LowerLeg`, [0, -0.45, 0]],
  [`${name}UpperArm`, 'spine', [0.2 * x, 0.3, 0]],
  [`${name}LowerArm`, `${name}UpperArm`, [0.3 * x, 0, 0]],
  [`${name}Hand`, `${name}LowerArm`, [0.3 * x, 0, 0]],
];

/** A T-posed body whose nodes are named `n_<bone>`, a face with two morphs, and forked hair. */
function body(facing) {
  const gltf = new GltfBuilder();
  const node = {};
  const add = ([name, parent, translation], extra) => {
    node[name] = gltf.add('nodes', { name: `n_${name}`, translation, ...extra });
    if (parent) (gltf.json.nodes[node[parent]].children ??= []).push(node[name]);
  };
  const trunk = [
    ['hips', '', [0, 1, 0]],
    ['spine', 'hips', [0, 0.1, 0]],
    ['head', 'spine', [0, 0.4, 0]],
  ];
  for (const bone of [...trunk, ...side('left', facing), ...side('right', -facing)]) add(bone);
  const bones = { ...node };
  add(['thumb1', 'leftHand', [0.02 * facing, 0, 0]]);
  add(['thumb2', 'thumb1', [0.02 * facing, 0, 0]]);
  add(['hair', 'head', [0, 0.1, 0.1]]);
  add(['hairA', 'hair', [0, -0.2, 0]]);
  add(['hairB', 'hair', [0.3, 0, 0]]);
  const targets = [1, 2].map((offset) => ({ POSITION: gltf.accessor('VEC3', Array(9).fill(offset)) }));
  add(['face', 'head', [0, 0, 0]], {
    mesh: gltf.mesh({ targets, extras: { targetNames: ['grin', 'squint'] } }),
  });
  return { gltf, node, bones };
}

function withExtensions(gltf, extensions) {
  Object.assign(gltf.json, { extensions, extensionsUsed: Object.keys(extensions) });
  return gltf;
}

const humanBones = (bones) =>
  Object.fromEntries(Object.entries(bones).map(([bone, node]) => [bone, { node }]));

export function vrm0() {
  const { gltf, node, bones } = body(-1);
  Object.assign(bones, { leftThumbProximal: node.thumb1, leftThumbIntermediate: node.thumb2 });
  return withExtensions(gltf, {
    VRM: {
      meta: { title: 'Test' },
      humanoid: { humanBones: Object.entries(bones).map(([bone, node]) => ({ bone, node })) },
      firstPerson: {
        firstPersonBoneOffset: { x: 0, y: 0.1, z: 0.05 },
        lookAtTypeName: 'Bone',
        lookAtVerticalUp: { xRange: 45, yRange: 9 },
      },
      blendShapeMaster: {
        blendShapeGroups: [
          {
            name: 'Joy',
            presetName: 'joy',
            binds: [
              { mesh: 0, index: 0, weight: 100 },
              { mesh: 0, index: 1, weight: 50 },
            ],
          },
          { name: '__proto__', presetName: 'unknown', binds: [{ mesh: 0, index: 1, weight: 25 }] },
        ],
      },
      secondaryAnimation: {
        colliderGroups: [{ node: node.head, colliders: [{ offset: { x: 1, y: 2, z: 3 }, radius: 0.1 }] }],
        boneGroups: [
          {
            comment: 'hair',
            stiffiness: 2,
            dragForce: 0.3,
            gravityPower: 1,
            gravityDir: { x: 1, y: 0, z: 0 },
            hitRadius: 0.02,
            center: -1,
            bones: [node.hair, node.hairA],
            colliderGroups: [0],
          },
        ],
      },
    },
  });
}

export function vrm1() {
  const { gltf, node, bones } = body(1);
  Object.assign(bones, { leftThumbMetacarpal: node.thumb1, leftThumbProximal: node.thumb2 });
  const constrain = (name, constraint) =>
    (gltf.json.nodes[node[name]].extensions = { VRMC_node_constraint: { constraint } });
  constrain('thumb1', { roll: { source: node.thumb2, rollAxis: 'X', weight: 0.5 } });
  constrain('thumb2', { rotation: { source: node.hairB } });
  constrain('hairB', { aim: { source: node.leftHand, aimAxis: 'NegativeY' } });
  const extended = (shape) => ({
    node: node.hips,
    shape: { sphere: {} },
    extensions: { VRMC_springBone_extended_collider: { shape } },
  });
  return withExtensions(gltf, {
    VRMC_vrm: {
      humanoid: { humanBones: humanBones(bones) },
      expressions: {
        preset: { happy: { morphTargetBinds: [{ node: node.face, index: 1, weight: 0.75 }] }, blink: {} },
        custom: { constructor: { morphTargetBinds: [{ node: node.face, index: 0, weight: 1 }] } },
      },
      lookAt: {
        type: 'expression',
        offsetFromHeadBone: [0, 0.1, 0.05],
        rangeMapVerticalUp: { inputMaxValue: 45, outputScale: 0.5 },
      },
    },
    VRMC_springBone: {
      colliders: [
        { node: 999, shape: { sphere: {} } },
        { node: node.head, shape: { capsule: { radius: 0.1, tail: [0, 1, 0] } } },
        extended({ sphere: { radius: 2, inside: true } }),
        extended({ plane: { normal: [0, 3, 0] } }),
      ],
      colliderGroups: [{ colliders: [0, 1, 3] }, { colliders: [1] }],
      springs: [
        {
          name: 'hair',
          center: node.hips,
          colliderGroups: [0, 1],
          joints: [{ node: node.hair, stiffness: 3 }, { node: node.hairA }],
        },
      ],
    },
  });
}

/** In one second `happy` rises past 1, and the gaze turns 45° left and 18° down. */
export function vrma() {
  const { gltf, node, bones } = body(1);
  const [happy, gaze] = ['happy', 'gaze'].map((name) => gltf.add('nodes', { name }));
  const [[, y, , yw], [x, , , xw]] = [turn([0, 1, 0], 45), turn([1, 0, 0], 18)];
  gltf.animation('act', [
    [node.leftUpperArm, 'rotation', [0, 1], [0, 0, 0, 1, ...turn([0, 0, 1], 90)]],
    [happy, 'translation', [0, 1], [0, 0, 0, 2, 0, 0]],
    [gaze, 'rotation', [0, 1], [0, 0, 0, 1, yw * x, y * xw, -y * x, yw * xw]],
  ]);
  return withExtensions(gltf, {
    VRMC_vrm_animation: {
      specVersion: '1.0',
      humanoid: { humanBones: humanBones(bones) },
      expressions: { preset: { happy: { node: happy } } },
      lookAt: { node: gaze },
    },
  });
}
