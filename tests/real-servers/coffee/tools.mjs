// The tools of the two TypeScript servers. Their data differs from call to call.
import { z } from "zod";

const annotations = { readOnlyHint: true };
const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });

export function register(server) {
  const inputSchema = z.object({ query: z.string().optional() });
  server.registerTool("search_menu", { description: "Finds drinks.", inputSchema, annotations }, ({ query }) => {
    const drinks = ["latte", "mocha"].filter((name) => name.includes(query ?? ""));
    return text({ drinks: drinks.map((name) => ({ id: `d-${name.length}`, name })) });
  });
  server.registerTool("get_stock", { description: "Counts the cups.", annotations }, () =>
    text({ at: new Date().toISOString(), shelves: { [crypto.randomUUID()]: { cups: Math.random() } } }),
  );
  const schemas = {
    inputSchema: z.object({ drink_id: z.string() }),
    outputSchema: z.object({ cents: z.number().int(), since: z.iso.datetime() }),
  };
  server.registerTool("get_price", { description: "Returns a price.", ...schemas, annotations }, ({ drink_id }) => {
    if (drink_id !== "d-5") throw new Error("No such drink");
    const price = { cents: 350, since: new Date().toISOString() };
    return { ...text(price), structuredContent: price };
  });
  server.registerPrompt("plan", {}, () => ({
    messages: [{ role: "user", content: { type: "text", text: "Plan a day of coffee." } }],
  }));
  server.registerResource("menu", "coffee://menu", {}, (uri) => ({ contents: [{ uri: uri.href, text: "latte" }] }));
  return server;
}
