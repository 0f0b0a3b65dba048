// llama.cpp gives the reason for a failure only in its log.

const logs = new Set<string[]>();

export function logError(message: string): void {
  for (const log of logs) log.push(message);
}

/** Runs a task, with a list that gets the errors that llama.cpp logs until the task ends. */
export async function withErrorLog<T>(task: (log: readonly string[]) => Promise<T>): Promise<T> {
  const log: string[] = [];
  logs.add(log);
  return task(log).finally(() => logs.delete(log));
}
