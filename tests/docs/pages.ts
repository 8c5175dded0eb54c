import { inCheckout } from "../../scripts/checkout.ts";

const FENCED = /^( *)```(\w*)\n([^]*?)^\1```$/gm;

const docs = [...Deno.readDirSync(inCheckout("docs"))].map(({ name }) => `docs/${name}`).sort();

/** Every page of the manual: its fenced `blocks`, and the `prose` around them. */
export const PAGES = ["README.md", "CHANGELOG.md", ...docs].map((path) => {
  const text = Deno.readTextFileSync(inCheckout(path)).replaceAll("\r\n", "\n");
  const blocks = [...text.matchAll(FENCED)].map(([, , kind, body]) => ({ kind, body }));
  return { path, blocks, prose: text.replace(FENCED, "") };
});
