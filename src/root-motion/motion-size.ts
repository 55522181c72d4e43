/** The numbers in a `Motion`. Every page needs this, but only a page with root motion needs motion.ts. */
export const MOTION_SIZE = 4;
