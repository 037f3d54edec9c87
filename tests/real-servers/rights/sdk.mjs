// A guarded server on version 1 of the TypeScript SDK. Usage: sdk.mjs stdio|stateful|stateless PORT
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";
import { addAliases } from "./aliases.mjs";
import { answer, denies, guard, listen, withSessions } from "./tools.mjs";

async function connect(transport) {
  const server = new McpServer({ name: "guarded", version: "1.0.0" });
  const register = (name) => server.tool(name, { shop: z.string() }, answer);
  const { server: core } = server;
  const setHandler = core.setRequestHandler.bind(core);
  core.setRequestHandler = (schema, handler) =>
    setHandler(schema, (request, extra) => {
      if (denies("early", request.params)) throw new Error("denied");
      return handler(request, extra);
    });
  register("early");
  addAliases(server);
  register("open");
  register("late");
  register("disabled").disable();
  await server.connect(transport);
  guard(transport, "late");
  return transport;
}

const [mode, port] = process.argv.slice(2);
if (mode === "stdio") {
  await connect(new StdioServerTransport());
} else {
  const sessionIdGenerator = mode === "stateful" ? () => crypto.randomUUID() : undefined;
  const open = () => connect(new StreamableHTTPServerTransport({ sessionIdGenerator }));
  listen(port, withSessions(open));
}
