// Turns a call in an old spelling into today's, by mcp-aliases.json. Both TypeScript hooks use it.
// With `"allowJs": true` in tsconfig.json, tsc builds both files along with your server.
import { readFileSync } from "node:fs";

// Ship the table in your package, and point this path at it.
const rows = JSON.parse(readFileSync(new URL("./mcp-aliases.json", import.meta.url), "utf8"));

/**
 * @param {Record<string, any>} holder
 * @param {string[]} path
 * @returns {unknown}
 */
function take(holder, [key, ...rest]) {
  if (rest.length > 0 && !(holder[key] instanceof Object)) return undefined;
  const value = rest.length > 0 ? take(holder[key], rest) : holder[key];
  if (value !== undefined && (rest.length === 0 || Object.keys(holder[key]).length === 0)) delete holder[key];
  return value;
}

/**
 * @param {Record<string, any>} holder
 * @param {string[]} path
 * @param {unknown} value
 */
function put(holder, [key, ...rest], value) {
  if (!(key in holder)) holder[key] = rest.length > 0 ? {} : value;
  if (rest.length > 0 && holder[key] instanceof Object) put(holder[key], rest, value);
}

/** @param {{ name: string, arguments?: Record<string, unknown> }} params */
export function throughAliases(params) {
  const call = structuredClone(params);
  const unused = new Set(rows);
  for (let row = rows.find(fits); row; row = rows.find(fits)) {
    unused.delete(row);
    const values = call.arguments ?? {};
    // Inner keys leave first, and arrive last.
    const moves = Object.entries(row.arguments ?? {}).sort(([a], [b]) => b.length - a.length);
    const taken = moves.map(([from, to]) => [to, take(values, from.split("."))]);
    for (const [to, value] of taken.sort(([a], [b]) => a.length - b.length)) {
      if (value !== undefined) put(values, to.split("."), value);
    }
    Object.assign(call, { name: row.to ?? row.tool, arguments: { ...row.set, ...values } });
  }
  return call;

  /** @param {{ tool: string }} row */
  function fits(row) {
    return unused.has(row) && row.tool === call.name;
  }
}
