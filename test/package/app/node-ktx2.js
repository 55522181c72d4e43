import { drawnColor } from './ktx2.js';

console.log(JSON.stringify(await drawnColor('public/orange.ktx2')));
