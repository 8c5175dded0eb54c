/** Adds tools from a process of its own, and prints each name once it is saved. */
import { fileCatalog } from "../../lib/catalog/catalog.ts";
import { findProject } from "../../lib/project/project.ts";

const [projectDir, prefix, count] = Deno.args;
const catalog = fileCatalog(findProject({ projectDir }));
for (let n = 0; n < Number(count); n++) {
  const name = prefix + n;
  await catalog.locked(async () => {
    if (catalog.read().has(name)) return;
    await catalog.put([{ name, description: "d", language: "bash", source: "#".repeat(5000) }]);
    console.log(name);
  });
}
