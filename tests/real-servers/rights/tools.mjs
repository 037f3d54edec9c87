// What the two TypeScript servers share.
import { createServer } from "node:http";

export const answer = ({ shop }) => ({ content: [{ type: "text", text: `ran in ${shop}` }] });

// It refuses names that it does not know too, as an allow-list does.
export const denies = (tool, params) =>
  params?.name === tool || /^old/.test(params?.name) || params?.arguments?.shop === "closed";

// Without middleware, people guard a server by wrapping the handler of its transport.
export function guard(transport, tool) {
  const deliver = transport.onmessage;
  transport.onmessage = (message, extra) => {
    if (!denies(tool, message.params)) return deliver(message, extra);
    transport.send({ jsonrpc: "2.0", id: message.id, error: { code: -32600, message: "denied" } });
  };
}

// Returns a handler that gives each session a transport of its own. A stateless transport is never found again.
export function withSessions(connect) {
  const transports = [];
  return async (request, response) => {
    const id = request.headers["mcp-session-id"];
    if (!id) transports.push(await connect());
    const transport = id ? transports.find(({ sessionId }) => sessionId === id) : transports.at(-1);
    await transport.handleRequest(request, response);
  };
}

// A token is the name of its one scope.
export function listen(port, handle) {
  createServer((request, response) => {
    const token = request.headers.authorization.replace("Bearer ", "");
    request.auth = { token, clientId: "test", scopes: [token] };
    handle(request, response);
  }).listen(port, "127.0.0.1");
}
