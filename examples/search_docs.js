import { readdirSync, readFileSync } from "node:fs";
import MiniSearch from "minisearch";

const FOLDER = "docs";

export function main({ query, limit = 5 }) {
  const index = new MiniSearch({
    fields: ["heading", "text"],
    storeFields: ["file", "heading", "text"],
  });
  const pages = readdirSync(FOLDER, { recursive: true }).filter((name) => name.endsWith(".md"));
  const sections = pages.flatMap((name) => sectionsOf(`${FOLDER}/${name}`));
  index.addAll(sections.map((section, id) => ({ id, ...section })));

  const found = index.search(query, { boost: { heading: 3 }, prefix: true, fuzzy: 0.2 });
  return found.slice(0, limit).map(({ file, heading, text }) => (
    { file, heading, excerpt: text.slice(0, 400) }
  ));
}

function sectionsOf(file) {
  return readFileSync(file, "utf8").trim().split(/^(?=#+ )/m).map((section) => {
    const [line = "", heading = ""] = /^#+ (.*)/.exec(section) ?? [];
    return { file, heading, text: section.slice(line.length).trim() };
  });
}
