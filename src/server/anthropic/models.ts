interface ModelPage {
  readonly data: object[];
  readonly has_more: boolean;
  readonly first_id: string;
  readonly last_id: string;
}

export function anthropicModels(ids: readonly string[], started: Date): ModelPage {
  const data = ids.map((id) => ({ id, type: "model", display_name: id, created_at: started.toISOString() }));
  return { data, has_more: false, first_id: ids[0], last_id: ids[ids.length - 1] };
}
