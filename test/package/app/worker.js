import { elbowPosition } from './featured.js';

elbowPosition('/arm.glb').then((result) => postMessage(result));
