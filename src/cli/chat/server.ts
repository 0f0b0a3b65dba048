import type { Client } from "@modelcontextprotocol/client";
import type { Tool, ToolScope } from "../../index.ts";
import { McpError, mcpTools } from "../../integrations/mcp/index.ts";
import type { McpServerConfig } from "../../node/index.ts";
import { connect, isSessionLost, untilAborted } from "./connect.ts";

/** A person can stop a call sooner. This is for a chat that reads a pipe. */
const CALL_TIMEOUT_MS = 10 * 60_000;

interface Connection {
  readonly client: Client;
  tools: readonly Tool[];
}

/** An MCP server for the length of a chat. If it ends, the next call of one of its tools starts it again. */
export class Server {
  /** Whether it has announced other tools, or has been started again, since they were listed. */
  mayHaveChanged = false;
  private connection: Promise<Connection> | undefined;
  private starting: AbortController | undefined;

  constructor(
    readonly config: McpServerConfig,
    private readonly startTimeoutSeconds: number,
  ) {}

  /** Gives the tools that the server has now, except those that are switched off. */
  async list(onWarning: (message: string) => void): Promise<Tool[]> {
    this.mayHaveChanged = false;
    const wasConnected = this.connection !== undefined;
    const connection = await this.connect(onWarning);
    if (wasConnected) {
      const late = AbortSignal.timeout(Math.ceil(this.startTimeoutSeconds * 1000));
      connection.tools = await listTools(connection.client, onWarning, late);
    }
    return connection.tools
      .filter(({ name }) => !this.config.disabledTools.includes(name))
      .map((tool) => ({ ...tool, run: (args, scope) => this.call(tool.name, args, scope) }));
  }

  async close(): Promise<void> {
    this.starting?.abort(new McpError("The chat has ended."));
    const connection = await this.connection?.catch(() => undefined);
    await connection?.client.close();
  }

  private async call(name: string, args: unknown, scope: ToolScope): Promise<unknown> {
    // Any new warnings come when its tools are next listed.
    this.mayHaveChanged ||= this.connection === undefined;
    const { client, tools } = await untilAborted(
      this.connect(() => {}),
      scope.signal,
    );
    const tool = tools.find((each) => each.name === name);
    if (!tool) throw new McpError("The server no longer has this tool.");
    try {
      return await tool.run(args, scope);
    } catch (error) {
      // The call is not repeated, since it may have taken effect.
      if (isSessionLost(error)) await client.close();
      throw error;
    }
  }

  private connect(onWarning: (message: string) => void): Promise<Connection> {
    this.connection ??= this.open(onWarning).catch((error: unknown) => {
      this.connection = undefined;
      throw error;
    });
    return this.connection;
  }

  private async open(onWarning: (message: string) => void): Promise<Connection> {
    const starting = new AbortController();
    this.starting = starting;
    const late = new McpError(`It was not ready after ${this.startTimeoutSeconds} s. Raise --start-timeout.`);
    const timer = setTimeout(() => starting.abort(late), this.startTimeoutSeconds * 1000);
    let client: Client | undefined;
    try {
      client = await connect(this.config, starting.signal, () => {
        this.mayHaveChanged = true;
      });
      const tools = await listTools(client, onWarning, starting.signal);
      client.onclose = () => {
        this.connection = undefined;
      };
      return { client, tools };
    } catch (error) {
      await client?.close();
      throw error;
    } finally {
      clearTimeout(timer);
      this.starting = undefined;
    }
  }
}

function listTools(
  client: Client,
  onWarning: (message: string) => void,
  signal: AbortSignal,
): Promise<Tool[]> {
  return untilAborted(mcpTools(client, { onWarning, timeoutMs: CALL_TIMEOUT_MS }), signal);
}
