/** A skeleton's joints as `createSkeleton` takes them, to be edited. */
export function jointsOf({ names, parents, rest }) {
  return names.map((name, joint) => ({
    name,
    parent: parents[joint],
    translation: [...rest.translations.subarray(joint * 3, joint * 3 + 3)],
    rotation: [...rest.rotations.subarray(joint * 4, joint * 4 + 4)],
  }));
}
