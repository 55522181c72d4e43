/** The largest difference between two lists of numbers. Infinite if their lengths differ or either has a NaN. */
export function maxDifference(a, b) {
  if (a.length !== b.length) return Infinity;
  let most = 0;
  for (let i = 0; i < a.length; i++) most = Math.max(most, Math.abs(a[i] - b[i]));
  return Number.isNaN(most) ? Infinity : most;
}

/** The largest distance between matching points of two xyz lists. */
export function maxDistance(a, b) {
  if (a.length !== b.length) return Infinity;
  let most = 0;
  for (let i = 0; i < a.length; i += 3)
    most = Math.max(most, (a[i] - b[i]) ** 2 + (a[i + 1] - b[i + 1]) ** 2 + (a[i + 2] - b[i + 2]) ** 2);
  return Number.isNaN(most) ? Infinity : Math.sqrt(most);
}

/** The diagonal of the box around an xyz list. */
export function boundingDiagonal(points) {
  const low = [Infinity, Infinity, Infinity];
  const high = [-Infinity, -Infinity, -Infinity];
  for (let i = 0; i < points.length; i++) {
    low[i % 3] = Math.min(low[i % 3], points[i]);
    high[i % 3] = Math.max(high[i % 3], points[i]);
  }
  return Math.hypot(...high.map((value, axis) => value - low[axis]));
}

/** One joint's position out of `readJoints`. */
export const jointPosition = (matrices, joint) => [...matrices.subarray(joint * 16 + 12, joint * 16 + 15)];
