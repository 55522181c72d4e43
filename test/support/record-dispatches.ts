// The setup file of `npm run test:naga`: saves the dispatches that each test made.
import { strFromU8 } from 'fflate';
import { afterEach } from 'vitest';
import { commands } from 'vitest/browser';
import { takeDispatches } from '../../tools/naga/recorder.js';
import { packDispatches, RECORDINGS_FOLDER } from '../../tools/naga/recording.js';

afterEach(async ({ task }) => {
  const archive = packDispatches(await takeDispatches(task.fullName));
  await commands.writeFile(`${RECORDINGS_FOLDER}/${task.id}.zip`, strFromU8(archive, true), 'latin1');
});
