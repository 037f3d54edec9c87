// A guarded server on version 2 of the TypeScript SDK. Usage: server.mjs stdio|stateful|stateless PORT
import { NodeStreamableHTTPServerTransport, toNodeHandler } from "@modelcontextprotocol/node";
import * as sdk from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { addAliases } from "./aliases.mjs";
import { answer, denies, listen, withSessions } from "./tools.mjs";

function create() {
  const server = new sdk.McpServer({ name: "guarded", version: "1.0.0" });
  const register = (name, options, shop = z.string()) =>
    server.registerTool(name, { inputSchema: z.object({ shop }), ...options }, answer);
  const deny = (tool) =>
    server.server.use?.("tools/call", (request, context, next) => {
      if (denies(tool, request.params)) throw new Error("denied");
      return next(request, context);
    });
  register("early");
  deny("early");
  addAliases(server);
  deny("late");
  register("open");
  register("late");
  register("disabled").disable();
  register("scoped", { scopeChallenge: sdk.requireScopes?.("write") });
  // This tool asks for its scope in one shop only, so the check needs today's arguments.
  const inOneShop = (context) =>
    context.request.params.arguments.shop === "north" ? sdk.requireScopes("write")(context) : undefined;
  register("tagged", { scopeChallenge: inOneShop });
  register("routed", {}, z.string().meta({ "x-mcp-header": "Shop" }));
  return server;
}

const [mode, port] = process.argv.slice(2);
if (mode === "stdio") {
  serveStdio(create);
} else if (mode === "stateless") {
  listen(port, toNodeHandler(sdk.createMcpHandler(create)));
} else {
  const open = async () => {
    const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: () => crypto.randomUUID() });
    await create().connect(transport);
    return transport;
  };
  listen(port, withSessions(open));
}
