// The WGSL for kernels that work on finished records: those of attachments, modifiers, ragdolls and overrides.
import editRecord from '../../shaders/common/edit-record.wgsl?raw';
import readHeader from '../../shaders/common/read-header.wgsl?raw';

export const READ_HEADER_WGSL: string = readHeader;
/** It needs PALETTE_WGSL, and includes READ_HEADER_WGSL. */
export const EDIT_RECORD_WGSL: string = `${readHeader}\n${editRecord}`;
