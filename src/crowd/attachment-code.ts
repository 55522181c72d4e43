// The entry to the code of attachments. A crowd cannot carry its own characters, so an engine downloads this only
// with its second crowd.
export { addSocketTable } from '../gpu/attach/socket-table.js';
export { attachAll, detachInPlace } from './attach-commands.js';
