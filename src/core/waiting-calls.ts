/** Results mostly come in their calls' order, and a search through all of a long list would be quadratic. */
const MAX_SEARCHED = 256;

/** The calls of one assistant message that have no result yet. */
export class WaitingCalls<Call> {
  private readonly waiting: {
    readonly id: string | undefined;
    readonly name: string;
    readonly call: Call;
  }[] = [];

  add(id: string | undefined, name: string, call: Call): void {
    this.waiting.push({ id, name, call });
  }

  /** A result belongs to the call with its id. Where either has no id, to the first with its name, or else the first. */
  take(id: string | undefined, name?: string): Call | undefined {
    const searched = this.waiting.slice(0, MAX_SEARCHED);
    const open = searched.filter((each) => id === undefined || each.id === undefined);
    const match =
      searched.find((each) => id !== undefined && each.id === id) ??
      open.find((each) => each.name === (name ?? id)) ??
      open.at(0);
    if (match) this.waiting.splice(searched.indexOf(match), 1);
    return match?.call;
  }
}
