// The set-ups on version 2 of the TypeScript SDK in which the hook must not install.
import assert from "node:assert/strict";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { addAliases } from "./aliases.mjs";
import { answer } from "./tools.mjs";

const create = () => new McpServer({ name: "refused", version: "1.0.0" });
const transport = () => InMemoryTransport.createLinkedPair()[0];

assert.throws(() => addAliases(create().server), /Pass addAliases an McpServer/);
assert.throws(() => addAliases(transport()), /on the server/);

const connected = create();
await connected.connect(transport());
assert.throws(() => addAliases(connected), /before it connects/);

// The table moves an argument of `open` to `shop`.
const inputSchema = z.object({ shop: z.string().meta({ "x-mcp-header": "Shop" }) });
const [toolFirst, hookFirst] = [create(), create()];
toolFirst.registerTool("open", { inputSchema }, answer);
assert.throws(() => addAliases(toolFirst), /header check on "shop"/);
addAliases(hookFirst);
hookFirst.registerTool("open", { inputSchema }, answer);
await assert.rejects(hookFirst.connect(transport()), /header check on "shop"/);
