import { runSubprogram, SUBPROGRAM_VERB } from "./lib/product/installation.ts";

if (Deno.args[0] === SUBPROGRAM_VERB) await runSubprogram(Deno.args[1], Deno.args.slice(2));
else await (await import("./lib/cli/run.ts")).run(Deno.args);
