import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { writeCatalog } from "../kiln/tools.ts";
import { tool } from "../support/entries.ts";
import { product } from "../support/product.ts";
import { scratch } from "../support/scratch.ts";

Deno.test("a toolkiln that lies behind a symlink runs its JavaScript tools", {
  ignore: Deno.build.os === "windows",
}, async () => {
  using space = scratch();
  writeCatalog(space, [tool("one", "return 1;")]);
  const checkout = fileURLToPath(new URL("../../", import.meta.url));
  Deno.symlinkSync(checkout, `${space.root}/link`);
  const { command, args, ...rest } = product(space, ["call", "one", "--trust-catalog"]);
  const linked = args.map((word) => word.replace(checkout, `${space.root}/link/`));
  const { stdout, stderr } = await new Deno.Command(command, { ...rest, args: linked }).output();
  const decoder = new TextDecoder();
  assert.match(decoder.decode(stdout), /"result": ?1/, decoder.decode(stderr));
});
