import type { Tool } from "../../index.ts";
import { counted } from "../terminal-text.ts";
import type { Display } from "./display.ts";
import { type ServedTool, withUniqueNames } from "./served-tools.ts";
import type { Server } from "./server.ts";

/** The tools of all servers, as each last listed them. */
export class Toolbox {
  tools: readonly ServedTool[] = [];
  private readonly lists = new Map<Server, readonly Tool[]>();
  /** A list that is read again has the same faults. */
  private readonly warned = new Set<string>();

  constructor(
    private readonly servers: readonly Server[],
    private readonly display: Display,
  ) {}

  /** Starts the servers together. One that fails is named, and the rest go on. */
  start(): Promise<void> {
    return this.read(this.servers, "did not start.");
  }

  /** Reads the lists that may have changed, and says whether one has. */
  async refresh(): Promise<boolean> {
    const changed = this.servers.filter(({ mayHaveChanged }) => mayHaveChanged);
    if (changed.length === 0) return false;
    const before = JSON.stringify(this.tools);
    await this.read(changed, "did not list its new tools.");
    if (JSON.stringify(this.tools) === before) return false;
    this.display.note(`The tools have changed. Found ${counted(this.tools.length, "tool")}.`);
    return true;
  }

  private async read(servers: readonly Server[], failure: string): Promise<void> {
    const reads = servers.map(async (server) => {
      const label = `Server ${JSON.stringify(server.config.name)}`;
      try {
        this.lists.set(server, await server.list((message) => this.warnOnce(`${label}: ${message}`)));
      } catch (error) {
        this.display.warn(`${label} ${failure} ${Object(error).message}`);
      }
    });
    await Promise.all(reads);
    this.tools = withUniqueNames(
      this.servers.flatMap((server) =>
        (this.lists.get(server) ?? []).map((tool) => ({ ...tool, server: server.config.name })),
      ),
    );
  }

  private warnOnce(message: string): void {
    if (!this.warned.has(message)) this.display.warn(message);
    this.warned.add(message);
  }
}
