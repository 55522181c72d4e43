// VRM's extensions. A character is still useful without any one of these parts, so each has a fallback.
import * as v from 'valibot';
import { EXPRESSION_OVERRIDES } from '../../assets/expression.js';
import { finite, flag, fraction, index, lenient, name, numbers, section } from '../gltf/schema.js';

export type Vector = readonly [number, number, number];

const list = <T>(item: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T[]> =>
  lenient(v.array(item), [] as T[]);
const amount = (fallback: number): v.GenericSchema<unknown, number> =>
  lenient(v.pipe(finite, v.toMinValue(0)), fallback);
const vector = (fallback: Vector): v.GenericSchema<unknown, Vector> =>
  lenient(numbers(3) as unknown as v.GenericSchema<Vector>, fallback);
const reference = lenient(index);

/** An object's entries. Unlike a record schema, it keeps keys such as "constructor". */
const entries = <T>(item: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, [string, T][]> =>
  lenient(
    v.pipe(
      v.unknown(),
      v.transform((value) => (typeof value === 'object' && value !== null ? Object.entries(value) : [])),
      v.array(v.tuple([v.string(), item])),
    ) as v.GenericSchema<unknown, [string, T][]>,
    [] as [string, T][],
  );

const meta = lenient(v.record(v.string(), v.unknown()), {});
const humanoid = section({ humanBones: entries(section({ node: reference })) });

const xyz = (
  x: number,
  y: number,
  z: number,
): v.GenericSchema<unknown, { x: number; y: number; z: number }> =>
  lenient(v.object({ x: lenient(finite, 0), y: lenient(finite, 0), z: lenient(finite, 0) }), { x, y, z });
const degreeMap = section({ xRange: amount(90), yRange: lenient(finite) });

export const vrm0 = section({
  meta,
  humanoid: section({ humanBones: list(section({ bone: name, node: reference })) }),
  firstPerson: section({
    firstPersonBoneOffset: xyz(0, 0.06, 0),
    lookAtTypeName: name,
    lookAtHorizontalInner: degreeMap,
    lookAtHorizontalOuter: degreeMap,
    lookAtVerticalDown: degreeMap,
    lookAtVerticalUp: degreeMap,
  }),
  blendShapeMaster: section({
    blendShapeGroups: list(
      section({
        name,
        presetName: name,
        isBinary: flag,
        binds: list(section({ mesh: reference, index: reference, weight: lenient(finite, 100) })),
        materialValues: list(
          section({ materialName: name, propertyName: name, targetValue: lenient(numbers(4), [1, 1, 1, 1]) }),
        ),
      }),
    ),
  }),
  secondaryAnimation: section({
    boneGroups: list(
      section({
        comment: name,
        // The specification's own spelling.
        stiffiness: amount(1),
        gravityPower: lenient(finite, 0),
        gravityDir: xyz(0, -1, 0),
        dragForce: fraction(0.4),
        center: reference,
        hitRadius: amount(0),
        bones: list(reference),
        colliderGroups: list(reference),
      }),
    ),
    colliderGroups: list(
      section({ node: reference, colliders: list(section({ offset: xyz(0, 0, 0), radius: amount(0) })) }),
    ),
  }),
});

const override = lenient(v.picklist(EXPRESSION_OVERRIDES));
const expression = section({
  isBinary: flag,
  overrideBlink: override,
  overrideLookAt: override,
  overrideMouth: override,
  morphTargetBinds: list(section({ node: reference, index: reference, weight: lenient(finite, 1) })),
  materialColorBinds: list(
    section({ material: reference, type: name, targetValue: lenient(numbers(4), [1, 1, 1, 1]) }),
  ),
  textureTransformBinds: list(
    section({ material: reference, scale: lenient(numbers(2), [1, 1]), offset: lenient(numbers(2), [0, 0]) }),
  ),
});
const rangeMap = section({ inputMaxValue: amount(90), outputScale: lenient(finite) });

export const vrm1 = section({
  meta,
  humanoid,
  expressions: section({ preset: entries(expression), custom: entries(expression) }),
  lookAt: lenient(
    v.object({
      type: name,
      offsetFromHeadBone: vector([0, 0.06, 0]),
      rangeMapHorizontalInner: rangeMap,
      rangeMapHorizontalOuter: rangeMap,
      rangeMapVerticalDown: rangeMap,
      rangeMapVerticalUp: rangeMap,
    }),
  ),
});

const carrier = section({ node: reference });

export const vrmAnimation = section({
  humanoid,
  expressions: section({ preset: entries(carrier), custom: entries(carrier) }),
  lookAt: carrier,
});

const round = { offset: vector([0, 0, 0]), radius: amount(0), inside: flag };
const shape = section({
  sphere: lenient(v.object(round)),
  capsule: lenient(v.object({ ...round, tail: vector([0, 0, 0]) })),
  plane: lenient(v.object({ offset: vector([0, 0, 0]), normal: vector([0, 0, 1]) })),
});

export const springBone = section({
  colliders: list(
    section({
      node: reference,
      shape,
      extensions: section({ VRMC_springBone_extended_collider: section({ shape }) }),
    }),
  ),
  colliderGroups: list(section({ colliders: list(reference) })),
  springs: list(
    section({
      name,
      center: reference,
      colliderGroups: list(reference),
      joints: list(
        section({
          node: reference,
          hitRadius: amount(0),
          stiffness: amount(1),
          gravityPower: lenient(finite, 0),
          gravityDir: vector([0, -1, 0]),
          dragForce: fraction(0.5),
        }),
      ),
    }),
  ),
});

const link = { source: reference, weight: fraction(1) };

export const nodeConstraint = section({
  constraint: section({
    roll: lenient(v.object({ ...link, rollAxis: name })),
    aim: lenient(v.object({ ...link, aimAxis: name })),
    rotation: lenient(v.object(link)),
  }),
});

export type Vrm0 = v.InferOutput<typeof vrm0>;
export type Vrm1 = v.InferOutput<typeof vrm1>;
export type BlendShapeGroup = Vrm0['blendShapeMaster']['blendShapeGroups'][number];
export type Expression1 = v.InferOutput<typeof expression>;
export type VrmAnimation = v.InferOutput<typeof vrmAnimation>;
export type SpringBone = v.InferOutput<typeof springBone>;
