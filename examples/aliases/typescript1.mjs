// For version 1 of the TypeScript SDK. Call it after `await server.connect(transport)`.
import { throughAliases } from "./aliases.mjs";

/** @param {{ onmessage?: (message: any, extra?: any) => void }} transport */
export function addAliases(transport) {
  const deliver = transport.onmessage;
  transport.onmessage = (message, extra) => {
    const isCall = message.method === "tools/call";
    deliver?.(isCall ? { ...message, params: throughAliases(message.params) } : message, extra);
  };
}
