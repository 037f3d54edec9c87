// For version 2 of the TypeScript SDK. Call it on the McpServer, after its tools are registered.
import { throughAliases } from "./aliases.mjs";

/** @param {{ server: { use: (method: "tools/call", hook: (...values: any[]) => any) => void } }} server */
export function addAliases(server) {
  server.server.use("tools/call", (request, context, next) =>
    next({ ...request, params: throughAliases(request.params) }, context),
  );
}
