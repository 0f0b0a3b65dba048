export const MAX_HOLD_MS = 20;

let lastTurn = 0;
let nextTurn: Promise<void> | undefined;

/**
 * Lets timers and I/O run now and then. A model that computes on this thread never waits for them,
 * so a timeout could not abort it and a stream could not be sent.
 */
export async function shareEventLoop(): Promise<void> {
  if (performance.now() - lastTurn < MAX_HOLD_MS) return;
  nextTurn ??= new Promise((resolve) => {
    // Not a timer, which a browser slows to one a second in a background tab.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      nextTurn = undefined;
      noteEventLoopTurn();
      resolve();
    };
    port2.postMessage(undefined);
  });
  await nextTurn;
}

/** Tells `shareEventLoop` that timers and I/O have just run, as they do while another thread computes. */
export function noteEventLoopTurn(): void {
  lastTurn = performance.now();
}
