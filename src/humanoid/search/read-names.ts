// Reads joint names as `readJointNames` does, after rewriting the less usual ones in its vocabulary.
import { readJointNames, splitWords, type JointName } from '../joint-names.js';

/** German, French, Spanish, Portuguese, Italian and Chinese words, and other words of English, without accents. */
const SYNONYMS = Object.entries({
  left: /^(links|linke[rs]?|gauche|izq(uierd[ao])?|esq(uerd[ao])?|sinistr[ao]|sx)$/,
  right: /^(rechts|rechte[rs]?|droite?|der(ech[ao])?|direit[ao]|destr[ao]|dx)$/,
  hips: /^(becken|hufte|bassin|cadera|quadril|bacino|骨盆)$/,
  spine: /^(ribcage|ribs|thorax|tummy|belly|lowerback|upperback|rucken|brust|torse|columna|pecho|coluna)$/,
  neck: /^(hals|cou|cuello|pescoco|collo|脖子)$/,
  head: /^(kopf|tete|cabeza|cabeca|testa|头)$/,
  collar: /^scapula$/,
  shoulder: /^(schulter|epaule|hombro|ombro|spalla)$/,
  upperarm: /^(oberarm|上臂|大臂|上腕)$/,
  arm: /^(bras|brazo|braco|braccio)$/,
  forearm: /^(unterarm|avantbras|coude|antebrazo|codo|antebraco|avambraccio|前臂|小臂|前腕)$/,
  hand: /^(fist|mano|mao|poignet|手)$/,
  finger: /^(digit|doigt|dedo)$/,
  thigh: /^(oberschenkel|cuisse|muslo|coxa|coscia|大腿|太もも)$/,
  leg: /^(bein|jambe|pierna|perna|gamba)$/,
  shin: /^(unterschenkel|knie|genou|mollet|rodilla|pantorrilla|joelho|canela|小腿|すね)$/,
  foot: /^(fuss|pied|pie|pe|piede|tobillo|脚)$/,
  toes: /^(zehen?|orteils?)$/,
});

/** What hangs on a body or stands beside it. Such a joint is no bone, whatever else its name says. */
const ACCESSORY =
  /^(ears?|antennae?|horn|hair|(pig|pony|twin)tail|braid|tail|skirt|dress|coat|cape|cloak|cloth|scarf|ribbon|sleeve|breast|bust|weapon|sword|shield|prop|camera|cam|light|lamp)$|耳|髪|スカート|尻尾|しっぽ/;
const MESH = /^(geo|geom|geometry|mesh|shape)$/;

export interface SearchName extends JointName {
  readonly isAccessory: boolean;
  readonly isMesh: boolean;
}

function toWords(name: string): string[] {
  const unaccented = name.replace(/[À-ÿ]/g, (letter) => (letter === 'ß' ? 'ss' : letter.normalize('NFD')[0]));
  const words = splitWords(unaccented.replace(/[左右]/, ' $& ')).filter((word) => !/^\d/.test(word));
  // The first is XNALara's name for the head.
  return words
    .join(' ')
    .replace('head neck upper', 'head')
    .replace(/avant bras|ante (brazo|braco)/, 'forearm')
    .split(' ');
}

/** `handl` is a left hand only where there is a `handr` too. three.js makes such names of `hand.l`. */
function splitSide(word: string, vocabulary: ReadonlySet<string>): string[] {
  const isPaired = (pattern: string): boolean =>
    word.length > 3 && ['l', 'r'].every((side) => vocabulary.has(pattern.replace('$', side)));
  if (/[lr]$/.test(word) && isPaired(`${word.slice(0, -1)}$`)) return [word.slice(0, -1), word.at(-1)!];
  if (/^[lr](?!ight$)/.test(word) && isPaired(`$${word.slice(1)}`)) return [word[0], word.slice(1)];
  return [word];
}

/** The words that come before both a head's name and a foot's: the character's name, such as Armand. */
function findCharacterNames(split: readonly string[][]): Set<string> {
  const wordsBefore = (part: RegExp): Set<string> =>
    new Set(
      split.flatMap((words) =>
        words.slice(
          0,
          Math.max(
            words.findLastIndex((word) => part.test(word)),
            0,
          ),
        ),
      ),
    );
  const [heads, feet] = [wordsBefore(/^head$/), wordsBefore(/^(foot|ankle)$/)];
  const isMeaningful = (word: string): boolean => {
    const [{ side, isHelper, deforms }] = readJointNames([word, '']);
    return side >= 0 || isHelper || deforms;
  };
  return new Set([...heads].filter((word) => feet.has(word) && !isMeaningful(word)));
}

export function readSearchNames(names: readonly string[]): SearchName[] {
  const split = names.map(toWords);
  const vocabulary = new Set(split.flat());
  const translate = (word: string): string => SYNONYMS.find(([, pattern]) => pattern.test(word))?.[0] ?? word;
  const meanings = new Map([...vocabulary].map((word) => [word, splitSide(word, vocabulary).map(translate)]));
  const characterNames = findCharacterNames(split);
  const rewritten = split.map((words) =>
    words.flatMap((word) => (characterNames.has(word) ? [] : meanings.get(word)!)),
  );
  return readJointNames(rewritten.map((words) => words.join(' '))).map((name, joint) => {
    // `core` lacks the words that the whole skeleton shares.
    const has = (pattern: RegExp): boolean =>
      rewritten[joint].some((word) => pattern.test(word) && name.core.includes(word));
    const isAccessory = has(ACCESSORY);
    return { ...name, part: isAccessory ? undefined : name.part, isAccessory, isMesh: has(MESH) };
  });
}
