// The entry to the code of attachments. A crowd cannot carry its own characters, so an engine downloads this only
// with its second crowd.
export { addSocketTable } from '../gpu/attach/socket-table.js';
export { Hierarchy } from './hierarchy.js';
export { toTransform } from './to-transform.js';
