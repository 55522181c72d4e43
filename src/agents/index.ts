export * from '../navigation/index.js';
