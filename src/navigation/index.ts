export { createNavigation, type LevelGeometry, type NavigationOptions } from './create-navigation.js';
export type { Navigation } from './navigation.js';
