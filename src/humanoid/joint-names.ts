// What a joint's name says about it, in the vocabulary that rigging tools share.

/** The first pattern that matches wins, so the specific come before the general. */
const PARTS = {
  finger: /thumb|index|middle|pinky|little|finger|hand(ring|mid)|指/,
  toes: /toe|ball$|つま先|足先/,
  foot: /foot|ankle|足首/,
  hand: /hand(?!le)|wrist|手首/,
  palm: /palm|carpal/,
  lowerArm: /(fore|lower|low|lo)arm|arm(low|fore)|elbow|radius|ひじ|肘/,
  upperArm: /(upper|up)arm|armup|humerus|bicep/,
  lowerLeg: /(lower|low|lo)leg|leglow|shin|calf|knee|tibia|ひざ|膝/,
  upperLeg: /(upper|up)leg|legup|thigh|femur/,
  collar: /clav|collar/,
  shoulder: /shoulder|shldr|肩/,
  arm: /arm(?!ou?r)|腕/,
  leg: /leg|足/,
  hips: /hip|pelvis|下半身|腰/,
  eye: /eye$|^目$/,
  jaw: /jaw/,
  neck: /neck|首/,
  head: /^head|head$|頭/,
  spine: /spine|chest|torso|abdomen|waist|上半身/,
  root: /root|reference|全ての親/,
};

/** In the order of `FINGERS`. */
export const FINGER_NAMES = [
  /thumb|親指/,
  /index|point|人差?指/,
  /mid|中指/,
  /ring|薬指/,
  /pink|little|small|小指/,
];
/** A bone inside the palm, which some rigs put before a finger's knuckle. */
export const PALM_NAME = /palm|carpal|base/;

export type Part = keyof typeof PARTS;

const END = /^(end|nub|tip|leaf|top|site)$|(?<!つま)先$/;
const HELPER =
  /^(roll|[if]k|pole|target|ctr?l|control|mch|org|vis|tweak|helper|share|socket|heel|sec)$|twist|slot|捩|ik$/;
const SIDE_WORD = /^(?:(l|lf|lt|lft)|r|rt|rgt)$|^(?:(left|左)|right|右)|(?:(left)|right)$/;
/** A side's letter run into the next word, as in `lfemur`. */
const SIDE_LETTER = /^(?:(l)|r)(?=hand|wrist|f[eo]|hum|rad|tib|toe|th|clav|hip|sh|up|low|kn|el|an|arm|leg)/;

export interface JointName {
  /** Lower case, without side, digits, separators, or words that the whole skeleton shares. */
  readonly core: string;
  readonly part: Part | undefined;
  /** 0 for left, 1 for right, -1 for neither. */
  readonly side: number;
  /** The joint only marks where its parent ends. */
  readonly isEnd: boolean;
  /** An end, a twist bone, a socket, a converter's pivot, or part of a control rig. */
  readonly isHelper: boolean;
  /** Of several copies of a bone, the name marks this joint as the deforming one. */
  readonly deforms: boolean;
}

export function splitWords(name: string): string[] {
  return (
    name
      .normalize('NFKC')
      .replace(/^.*[:|]/, '')
      .match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\0-\x7f]+/g) ?? []
  ).map((word) => word.toLowerCase());
}

export function readJointNames(names: readonly string[]): JointName[] {
  const split = names.map((name) => splitWords(name).filter((word) => !/^\d|^armature$/.test(word)));
  const uses = new Map<string, number>();
  for (const words of split) for (const word of new Set(words)) uses.set(word, (uses.get(word) ?? 0) + 1);

  return split.map((all) => {
    let side = -1;
    const words = all.flatMap((word) => {
      const match = SIDE_WORD.exec(word) ?? SIDE_LETTER.exec(word);
      if (!match) return uses.get(word)! > names.length * 0.75 ? [] : [word];
      side = match.slice(1).some(Boolean) ? 0 : 1;
      return [word.replace(match[0], '')];
    });
    const core = words.join('');
    const isEnd = words.some((word) => END.test(word));
    return {
      core,
      part: (Object.keys(PARTS) as Part[]).find((part) => PARTS[part].test(core)),
      side,
      isEnd,
      isHelper: isEnd || all.includes('assimp') || words.some((word) => HELPER.test(word)),
      deforms: all.includes('def') || /[足ざ首]d$/.test(core),
    };
  });
}
