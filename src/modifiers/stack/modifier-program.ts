// In: a modifier and a character. Out: the modifier's checked set-up, and the layout of its `stackData`.
import type { Character } from '../../assets/character.js';
import type { CurveSlots } from '../../bake/curves/curve-slots.js';
import { checkChoice, checkInteger, checkOptions, invalidArgument } from '../../common/check.js';
import { givenName } from '../../common/renamed-option.js';
import { suggest } from '../../common/suggest.js';
import { wgslConstants } from '../../wgsl/constants.js';
import { packedStruct, vectorCount, type PackedType } from '../../wgsl/packed-layout.js';
import { UserWgsl } from '../../wgsl/user-wgsl.js';
import type { ModifierSetup, StackModifier, TargetDefinition } from './define-modifier.js';
import { fadeInfluence, setSwitch } from './influence.js';
import { ModifierRig } from './modifier-rig.js';
import { NO_JOINT, packValue, type JointCoder } from './pack-values.js';
import { aligned, DATA } from './stack-data.js';
import { SPACE, writePoint } from './target-code.js';

const SETUP_FIELDS: readonly (keyof ModifierSetup)[] = [
  'wgsl',
  'userWgsl',
  'isRoot',
  'leaders',
  'writes',
  'rotationOnly',
  'turnsOnly',
  'settings',
  'inputs',
  'lists',
  'constants',
  'targets',
  'state',
  'work',
  'boundsMargin',
  'buffers',
  'checkInput',
  'noteRestored',
  'configure',
];
const MAX_STATE = 2 ** 16;

/** One modifier, fitted to one skeleton. */
export class ModifierProgram {
  readonly rig: ModifierRig;
  readonly setup: ModifierSetup;
  readonly rotationOnly: boolean;
  /** Whether its kernel reads or writes morph weights or curves. */
  readonly usesWeights: boolean;
  /** Whether its WGSL names `setLocalScale`. */
  readonly setsScales: boolean;
  readonly targets: readonly TargetDefinition[];
  readonly settingsType: PackedType | undefined;
  readonly inputsType: PackedType | undefined;
  /** The joints that the shader may change. These and the next two are skeleton indexes. */
  readonly writes: readonly number[];
  /** The joints that a target may be tied to. */
  readonly follows: ReadonlySet<number>;
  /** Every joint that the modifier names. */
  readonly joints = new Set<number>();
  /** The vec4s of state per palette slot: the two labels and two banks of state-slots.wgsl. 0 for no state. */
  readonly stateStride: number;
  /** Offsets in the modifier's `stackData`, in vec4s. */
  readonly settingsAt: number;
  readonly inputsAt: number;
  readonly listHeadersAt: number;
  readonly listTypes: readonly PackedType[];
  /** With `setup.userWgsl`: the modifier's own WGSL and constants. Otherwise empty, since a user may have written them. */
  readonly builtInWgsl: string;
  /** The rest of the modifier's WGSL. Its names win over all others in the shader. */
  readonly userWgsl: UserWgsl;

  constructor(
    readonly modifier: StackModifier,
    character: Character,
    private readonly curveSlots: CurveSlots,
  ) {
    const { kind, name, common } = modifier;
    const rig = new ModifierRig(
      character,
      `createCrowd: ${kind}${name === kind ? '' : ` "${name}"`}`,
      curveSlots,
    );
    const setup = checkSetup(rig, modifier.setup(rig));
    rig.isSetUp = true;
    this.rig = rig;
    const flagName = givenName(rig.operation, setup, 'rotationOnly', 'turnsOnly');
    this.rotationOnly = rig.flag(flagName, setup[flagName] ?? false);
    this.setup = setup;
    this.usesWeights = rig.namesWeights || common.influenceCurve !== undefined;
    if (setup.isRoot && this.usesWeights)
      throw rig.error(
        'it runs before curves are blended, so it takes no influenceCurve. Pass crowd.curve() to setInfluence.',
      );
    this.targets = setup.targets ?? [];
    this.stateStride = setup.state ? 2 + 2 * setup.state : 0;

    const wgsl = [wgslConstants(setup.constants ?? {}), setup.wgsl].flat().join('\n');
    const listNames = Object.keys(setup.lists ?? {});
    const listFunctions = listNames.flatMap((list) => Object.values(listFunctionNames(list)));
    this.builtInWgsl = setup.userWgsl === undefined ? '' : wgsl;
    this.userWgsl =
      setup.userWgsl === undefined ? new UserWgsl(wgsl, listFunctions) : new UserWgsl(setup.userWgsl);
    this.setsScales = /\bsetLocalScale\b/.test(`${this.builtInWgsl} ${this.userWgsl.source}`);

    const refuse = (message: string): Error => rig.error(message);
    const findStruct = (name: string): PackedType | undefined =>
      packedStruct(this.builtInWgsl, name, refuse) ?? packedStruct(this.userWgsl.source, name, refuse);
    const requireStruct = (name: string): PackedType => {
      const found = findStruct(name);
      if (found) return found;
      throw rig.error(`its WGSL has no struct ${name} for the values that setup gives. Declare one.`);
    };
    this.settingsType = setup.settings ? requireStruct('Settings') : findStruct('Settings');
    this.inputsType = setup.inputs ? requireStruct('Inputs') : findStruct('Inputs');
    if (this.inputsType?.scalars.includes('Joint'))
      throw rig.error('Inputs cannot hold a Joint. Put the joints in a list, and an index in Inputs.');
    this.listTypes = listNames.map(requireStruct);
    this.settingsAt = DATA.targets + this.targets.length * 2;
    this.inputsAt = this.settingsAt + vectorCount(this.settingsType);
    this.listHeadersAt = this.inputsAt + vectorCount(this.inputsType);

    const claim = (joint: number): number => {
      if (checkInteger(rig.operation, 'a Joint', joint, -1, rig.skeleton.jointCount - 1) < 0) return NO_JOINT;
      this.joints.add(joint);
      return joint;
    };
    this.writes = [...new Set(setup.writes)].filter((joint) => claim(joint) !== NO_JOINT);
    this.pack(claim);
    const followed = this.targets.flatMap((target) =>
      target.default && 'joint' in target.default ? [target.default.joint] : [],
    );
    this.follows = new Set([...common.follows, ...followed].map((joint) => claim(rig.joint(joint))));
  }

  /** Call once the crowd's curves are all known. Returns 0 for a modifier without an `influenceCurve`. */
  influenceCurveSlot(): number {
    const { influenceCurve } = this.modifier.common;
    const { byName } = this.curveSlots;
    const slot = influenceCurve === undefined ? 0 : byName.get(influenceCurve);
    if (slot !== undefined) return slot;
    throw this.rig.error(
      `no clip has the curve "${influenceCurve}". ${suggest(influenceCurve as string, [...byName.keys()])} ` +
        "If it comes later or from setCurve, name it in the crowd's curves option.",
    );
  }

  /** The start of the modifier's `stackData`, up to the written joints. */
  pack(codeJoint: JointCoder): number[] {
    const { setup, rig } = this;
    const words = (
      what: string,
      type: PackedType | undefined,
      values: ModifierSetup['settings'],
    ): number[] => (type ? aligned(packValue(rig.operation, what, type, values, codeJoint)) : []);
    const influence = new Uint32Array(4);
    fadeInfluence(influence, 0, this.modifier.common.influence, 0);
    setSwitch(influence, this.modifier.common.active);

    let listAt = this.listHeadersAt + this.listTypes.length;
    const lists = this.listTypes.map((type) => {
      const items = setup.lists?.[type.name] ?? [];
      const header = [listAt, items.length, 0, 0];
      listAt += items.length * vectorCount(type);
      return { header, items: items.flatMap((item, index) => words(`${type.name}[${index}]`, type, item)) };
    });
    return [
      ...[0, 0, 0, 0],
      ...[0, 0, 0, 0],
      ...influence,
      ...this.targets.flatMap((target) => [...defaultTarget(rig, target, codeJoint), 0, 0, 0, 0]),
      ...words('settings', this.settingsType, setup.settings),
      ...words('inputs', this.inputsType, setup.inputs),
      ...lists.flatMap(({ header }) => header),
      ...lists.flatMap(({ items }) => items),
    ];
  }
}

/** The functions that a shader reads a list with: `loadLink` and `linkCount` for the struct `Link`. */
export function listFunctionNames(struct: string): { load: string; count: string } {
  return { load: `load${struct}`, count: `${struct.charAt(0).toLowerCase()}${struct.slice(1)}Count` };
}

function checkSetup(rig: ModifierRig, setup: ModifierSetup): ModifierSetup {
  const { operation } = rig;
  if (typeof setup !== 'object' || setup === null)
    throw invalidArgument(operation, 'the result of setup', 'an object', setup);
  checkOptions(`${operation}: setup`, setup, SETUP_FIELDS);
  const { wgsl, writes, state = 0, constants = {}, boundsMargin = 0, targets = [] } = setup;
  if (![wgsl].flat().every((part) => typeof part === 'string'))
    throw invalidArgument(operation, 'wgsl', 'WGSL text, or a list of texts', wgsl);
  if (!Array.isArray(writes)) throw invalidArgument(operation, 'writes', 'a list of joint indexes', writes);
  checkInteger(operation, 'state', state, 0, MAX_STATE);
  checkInteger(operation, 'work', setup.work ?? 0, 0, MAX_STATE);
  if (typeof boundsMargin !== 'function') rig.number('boundsMargin', boundsMargin, 0);
  for (const [name, value] of Object.entries(constants))
    if (typeof value !== 'boolean') checkInteger(operation, `constants.${name}`, value, 0, 2 ** 32 - 1);
  targets.forEach((target, index) => {
    checkOptions(`${operation}: targets`, target, ['name', 'kind', 'default', 'canBeLocal']);
    checkChoice(operation, "a target's kind", target.kind ?? 'point', ['point', 'rotation']);
    if (targets.findIndex(({ name }) => name === target.name) !== index)
      throw rig.error(`it has two targets named "${target.name}". Name each once.`);
  });
  return setup;
}

function defaultTarget(rig: ModifierRig, target: TargetDefinition, codeJoint: JointCoder): Uint32Array {
  const words = new Uint32Array(4);
  const { name, default: given } = target;
  if (given === undefined) return words;
  if (typeof given !== 'object' || given === null || 'length' in given)
    throw invalidArgument(rig.operation, name, '{ position, space } or { joint, offset }', given);
  if ('joint' in given) {
    checkOptions(`${rig.operation}: ${name}`, given, ['joint', 'offset']);
    const offset = rig.vector(`${name}.offset`, given.offset ?? [0, 0, 0]);
    writePoint(words, 0, offset, 0, SPACE.joint, codeJoint(rig.joint(given.joint, `${name}.joint`)));
  } else {
    checkOptions(`${rig.operation}: ${name}`, given, ['position', 'space']);
    const space = checkChoice(rig.operation, `${name}.space`, given.space ?? 'world', ['world', 'model']);
    writePoint(words, 0, rig.vector(`${name}.position`, given.position), 0, SPACE[space]);
  }
  return words;
}
