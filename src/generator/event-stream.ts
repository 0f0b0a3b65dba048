/**
 * Yields what `produce` emits, and then throws if it did. The producer never waits for the consumer,
 * so a slow reader does not hold the model. A reader that leaves early aborts it.
 */
export async function* eventStream<T>(
  produce: (emit: (event: T) => void, left: AbortSignal) => Promise<void>,
): AsyncGenerator<T, void, undefined> {
  const leaving = new AbortController();
  const pending: T[] = [];
  let isOver = false;
  let wake = (): void => {};
  const emit = (event: T): void => {
    pending.push(event);
    wake();
  };
  const finish = (): void => {
    isOver = true;
    wake();
  };
  const production = produce(emit, leaving.signal);
  const over = production.then(finish, finish);

  try {
    while (!isOver || pending.length > 0) {
      if (pending.length > 0) yield* pending.splice(0);
      else {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    }
    await production;
  } finally {
    leaving.abort();
    await over;
  }
}
