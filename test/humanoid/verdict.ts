const MAIN_BONE = /^(Hips|Head|.*(Arm|Hand|Leg|Foot|Toes))$/;

/**
 * Compares detected bones with the true ones. The main bones are the hips, the head, and the limbs down to hands and toes.
 * - 'right': every main bone is right
 * - 'refused': required bones are missing
 * - 'doubted': a main bone is wrong, and there is a warning
 * - 'wrong': a main bone is wrong, in silence
 */
export function verdict(truth, { bones, missingBones }, doubts) {
  const errors = Object.keys(bones).filter(
    (bone) => bone !== 'Root' && bones[bone] !== (truth[bone] ?? null),
  );
  const describe = (bone) => `${bone} is ${bones[bone]}, not ${truth[bone]}`;
  const mainErrors = errors.filter((bone) => MAIN_BONE.test(bone)).map(describe);
  const otherErrors = errors.filter((bone) => !MAIN_BONE.test(bone)).map(describe);
  const ifWrong = doubts.length > 0 ? 'doubted' : 'wrong';
  const result = missingBones.length > 0 ? 'refused' : mainErrors.length > 0 ? ifWrong : 'right';
  return { result, mainErrors, otherErrors };
}
