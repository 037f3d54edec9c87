// On version 1 of the TypeScript SDK. With a port as its argument, it speaks HTTP.
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { register } from "./tools.mjs";

async function connect(transport) {
  await register(new McpServer({ name: "coffee", version: "1.0.0" })).connect(transport);
  return transport;
}

if (process.argv[2]) {
  createServer(async (request, response) => {
    const transport = await connect(new StreamableHTTPServerTransport({ sessionIdGenerator: undefined }));
    await transport.handleRequest(request, response);
  }).listen(process.argv[2], "127.0.0.1");
} else {
  await connect(new StdioServerTransport());
}
