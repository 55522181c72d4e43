import type { Controller } from './controller.js';

/** What a crowd's options allow but probably do not mean, given the clips that the crowd has now. */
export function findWarnings({ bank, code }: Pick<Controller, 'bank' | 'code'>): string[] {
  if (bank.extractor) return code.motion!.findMotionWarnings(bank, bank.extractor);
  const request = bank.requests.find((candidate) => candidate?.velocity ?? candidate?.rootMotion);
  if (!request) return [];
  const option = request.velocity ? 'velocity' : 'rootMotion option';
  return [
    `${request.operation} has a ${option}, which does nothing without \`rootMotion: true\` on the crowd.`,
  ];
}
