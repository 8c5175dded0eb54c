import type { JsonObject } from "../lib/json/exact.ts";

export const EXAMPLES: { name: string; description: string; entry: JsonObject }[] = [];
