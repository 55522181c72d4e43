import type { GraphProgram } from '../../graph/runtime/program.js';
import type { PlayedClips } from '../clips/played-clips.js';
import type { GraphEnds } from './graph-ends.js';
import type { StateEditor } from './state-editor.js';

/** What the handles of one crowd's parameters, machines and one-shots share. */
export interface HandleParts {
  readonly editor: StateEditor;
  readonly program: GraphProgram;
  readonly playedClips: PlayedClips;
  readonly ends: GraphEnds;
}
