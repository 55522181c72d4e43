/** Milliseconds of work before yielding to the event loop. */
const SLICE_MS = 12;

export function nextTask(): Promise<void> {
  // A message, since browsers delay nested timers by 4 ms, and by a second in a hidden tab.
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(0);
  });
}

/** Returns a function to await often in long work. It yields to the event loop when due, and throws once aborted. */
export function createTimeSlicer(signal?: AbortSignal, sliceMs = SLICE_MS): () => Promise<void> {
  let sliceStart = performance.now();
  return async () => {
    if (performance.now() - sliceStart >= sliceMs) {
      await nextTask();
      sliceStart = performance.now();
    }
    signal?.throwIfAborted();
  };
}
