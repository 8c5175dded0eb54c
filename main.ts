import { ENTRY_COMMAND, runEntry } from "./lib/product/installation.ts";

if (Deno.args[0] === ENTRY_COMMAND) await runEntry(Deno.args[1], Deno.args.slice(2));
else await (await import("./lib/cli/run.ts")).run(Deno.args);
