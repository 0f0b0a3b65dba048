export function openaiModels(ids: readonly string[], started: Date): { object: string; data: object[] } {
  const created = Math.floor(started.getTime() / 1000);
  return { object: "list", data: ids.map((id) => ({ id, object: "model", created, owned_by: "surecall" })) };
}
