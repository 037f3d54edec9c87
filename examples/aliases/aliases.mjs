// Keeps old tool and argument names working, by the rows of mcp-aliases.json.
// For @modelcontextprotocol/sdk 1.10 to 1.32 and .../server 2.0 to 2.6.
//
// Call `addAliases(server)` on your McpServer, before it connects. The SDK's
// checks and your middleware then see only today's names.
// With `"allowJs": true` in tsconfig.json, tsc builds this file with the rest.
import { readFileSync } from "node:fs";

// Ship the table in your package, and point this path at it.
const table = new URL("./mcp-aliases.json", import.meta.url);
/** @type {any[]} */
const rows = JSON.parse(readFileSync(table, "utf8"));

/** @param {{ connect(transport: any): Promise<void> }} target */
export function addAliases(target) {
  const server = /** @type {any} */ (target);
  const core = server.server ?? server;
  if (!core.connect || core.transport) {
    throw new Error("Call addAliases on the server, before it connects.");
  }
  const isVersion2 = "getNegotiatedProtocolVersion" in core;
  if (isVersion2) coverHttpChecks(server);
  const connect = core.connect.bind(core);
  core.connect = async (/** @type {any} */ transport) => {
    // Tools may have been registered since addAliases ran.
    if (isVersion2) refuseMovedHeaders(server);
    rewriteOnArrival(transport);
    return connect(transport);
  };
}

/** @param {any} transport */
function rewriteOnArrival(transport) {
  // A transport that wraps another one passes its handler on with a setter.
  const passOn = transport.__lookupSetter__("onmessage");
  let handler = transport.onmessage;
  // Whoever sets a handler later also gets the rewritten message.
  Object.defineProperty(transport, "onmessage", {
    configurable: true,
    get: () => handler,
    set(next) {
      /** @type {(message: any, extra: any) => void} */
      handler = (message, extra) => next?.(rewrite(message), extra);
      passOn?.call(transport, handler);
    },
  });
}

// Version 2 checks scopes and Mcp-Param headers before a message arrives.
/** @param {any} server */
function coverHttpChecks(server) {
  const schemaOf = server.toolInputSchemaJson?.bind(server);
  const challenge = server.resolveScopeChallenge?.bind(server);
  // Only 2.0 has no scopes, and it has no `use` either.
  if (!schemaOf || (!challenge && server.server.use)) {
    const why = "An alias could skip this server's scope checks.";
    throw new Error(`${why} Pass addAliases an McpServer of SDK 2.0 to 2.6.`);
  }
  /** @param {string} name */
  server.toolInputSchemaJson = (name) => schemaOf(follow({ name }).name);
  /** @param {any} context */
  server.resolveScopeChallenge = (context) => {
    return challenge?.({ ...context, request: rewrite(context.request) });
  };
  refuseMovedHeaders(server);
}

// The SDK compares headers with the arguments as sent, and has no hook there.
/** @param {any} server */
function refuseMovedHeaders(server) {
  for (const row of rows) {
    const moved = Object.entries(row.arguments ?? {}).flat();
    for (const path of [...moved, ...Object.keys(row.set ?? {})]) {
      let schema = server.toolInputSchemaJson(row.tool);
      for (const key of path.split(".")) schema = schema?.properties?.[key];
      if (JSON.stringify(schema)?.includes('"x-mcp-header":')) {
        const why = `An alias would skip the header check on "${path}".`;
        throw new Error(`${why} Take it out of the row for "${row.tool}".`);
      }
    }
  }
}

/** @param {any} message */
function rewrite(message) {
  if (message.method !== "tools/call") return message;
  const { name, arguments: values = {} } = message.params ?? {};
  // A malformed call stays as it is, for the SDK to refuse.
  if (!isObject(values)) return message;
  if (!rows.some((row) => row.tool === name)) return message;
  return { ...message, params: follow(structuredClone(message.params)) };
}

/** @type {(call: any, unused?: any[]) => any} */
function follow(call, unused = rows) {
  const row = unused.find(({ tool }) => tool === call.name);
  if (!row) return call;
  const values = call.arguments ?? {};
  // Inner keys leave first, and arrive last.
  const moves = Object.entries(row.arguments ?? {});
  moves.sort(([a], [b]) => b.length - a.length);
  const taken = moves.map(([from, to]) => [to, take(values, from.split("."))]);
  for (const [to, value] of taken.sort(([a], [b]) => a.length - b.length)) {
    if (value !== undefined) put(values, to.split("."), value);
  }
  call.name = row.to ?? row.tool;
  call.arguments = { ...row.set, ...values };
  const others = unused.filter((other) => other !== row);
  return follow(call, others);
}

/** @type {(holder: any, path: string[]) => unknown} */
function take(holder, [key, ...rest]) {
  if (!isObject(holder)) return undefined;
  const value = rest.length > 0 ? take(holder[key], rest) : holder[key];
  if (value === undefined) return undefined;
  const isSpent = rest.length === 0 || Object.keys(holder[key]).length === 0;
  if (isSpent) delete holder[key];
  return value;
}

/** @type {(holder: any, path: string[], value: unknown) => void} */
function put(holder, [key, ...rest], value) {
  if (!isObject(holder)) return;
  if (!(key in holder)) holder[key] = rest.length > 0 ? {} : value;
  if (rest.length > 0) put(holder[key], rest, value);
}

/** @param {unknown} value */
function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
