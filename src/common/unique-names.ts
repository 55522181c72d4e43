/** Keeps the first of each name, and numbers later ones `name_1`, `name_2`, past any name already in the list. */
export function uniqueNames(names: readonly string[]): string[] {
  const taken = new Set(names);
  const lastSuffix = new Map<string, number>();
  return names.map((name) => {
    let suffix = lastSuffix.get(name);
    if (suffix === undefined) {
      lastSuffix.set(name, 0);
      return name;
    }
    while (taken.has(`${name}_${++suffix}`));
    lastSuffix.set(name, suffix);
    taken.add(`${name}_${suffix}`);
    return `${name}_${suffix}`;
  });
}
