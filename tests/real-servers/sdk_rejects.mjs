// Each tool here has one fault. The official client must refuse it, and lint must call it an error.
// Usage: node sdk_rejects.mjs BINARY
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const object = (properties) => ({ type: "object", properties });
const table = [
  [null, {}],
  [null, { inputSchema: { type: "object", additionalProperties: false } }],
  ["missing-root-type", { inputSchema: { properties: {} } }],
  ["boolean-property", { inputSchema: object({ x: true }) }],
  ["boolean-property", { outputSchema: object({ x: true }) }],
  ["invalid-member", { annotations: { readOnlyHint: null } }],
  ["invalid-member", { annotations: { destructiveHint: "no" } }],
  ["invalid-member", { description: null }],
  ["invalid-member", { execution: { taskSupport: "sometimes" } }],
  ["invalid-member", { icons: [{ src: "data:,", sizes: "48x48" }] }],
  ["invalid-schema", { inputSchema: { ...object({}), required: null } }],
  ["non-object-output", { outputSchema: { type: "array", items: {} } }],
  ["invalid-pattern", { outputSchema: object({ x: { type: "string", pattern: "^[\\w\\_]+$" } }) }],
  ["dangling-ref", { outputSchema: object({ x: { $ref: "#/$defs/gone" } }) }],
];

for (const [rule, fault] of table) {
  const tools = [{ name: "get_it", description: "Gets it", inputSchema: object({}), ...fault }];
  const server = new Server({ name: "faulty", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  const client = new Client({ name: "test", version: "1" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  const isRefused = await client.listTools().then(
    () => false,
    () => true,
  );
  await client.close();

  const lint = spawnSync(process.argv[2], ["lint", "-", "--json", "--select", "spec"], {
    input: JSON.stringify(tools),
  });
  const errors = JSON.parse(lint.stdout).findings.filter((finding) => finding.level === "error");
  const found = [isRefused, rule ? errors.some((finding) => finding.rule === rule) : errors.length > 0];
  assert.deepEqual(found, [rule !== null, rule !== null], JSON.stringify(fault));
}
console.log(`The SDK and lint agree on ${table.length} tools.`);
