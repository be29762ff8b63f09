/** `flameline mcp`, through the protocol's official client. */
import { Client, type CallToolRequestOptions, type ClientOptions } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { flamelineBinary } from "../../scripts/lib/tools";

export async function connect(root: string, options: ClientOptions = {}) {
  const client = new Client({ name: "test", version: "1" }, options);
  const transport = new StdioClientTransport({ command: flamelineBinary(), args: ["mcp", "--root", root] });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name: string, args: Record<string, unknown> = {}, how: CallToolRequestOptions = {}) => {
    const result = await client.callTool({ name, arguments: args }, { timeout: 300_000, ...how });
    const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join("");
    return { text, data: result.structuredContent, isError: result.isError === true };
  };
  return { client, call, pid: transport.pid ?? NaN };
}
