// On version 2 of the TypeScript SDK. With a port as its argument, it speaks HTTP.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { register } from "./tools.mjs";

const create = () => register(new McpServer({ name: "coffee", version: "1.0.0" }));
const options = process.env.ONLY_STATELESS ? { legacy: "reject" } : {};

if (process.argv[2]) {
  createServer(toNodeHandler(createMcpHandler(create, options))).listen(process.argv[2], "127.0.0.1");
} else {
  serveStdio(create, options);
}
