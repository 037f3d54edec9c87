// A server on the official SDK that speaks only revision 2026-07-28.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

function build() {
  const server = new McpServer({ name: "coffee", version: "1.0.0" });
  const inputSchema = z.object({ drink: z.string() });
  server.registerTool("get_price", { description: "Returns a price.", inputSchema }, () => ({ content: [] }));
  return server;
}

serveStdio(build, { legacy: "reject" });
