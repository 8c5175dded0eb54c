import { hash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { strToU8, zipSync } from "fflate";
import { createTar } from "nanotar";
import { serveRegistry } from "./registry.ts";

/**
 * A Python package index on loopback. A package is `{name, version, requires, extras, files}`; by
 * default its module holds its `ID`. With `source`, it is a source archive of those files.
 * `sha256` overrides the listed checksum. `env` points uv or pip at it.
 */
export function pypiRegistry(packages = [], options) {
  const pages = new Map();
  const archives = new Map();
  const registry = serveRegistry((path) => {
    if (archives.has(path)) return new Response(archives.get(path));
    const headers = { "content-type": "text/html" };
    if (pages.has(path)) return new Response(`<!DOCTYPE html>${pages.get(path)}`, { headers });
  }, options);

  function publish({ version = "1.0", sha256, ...fields }) {
    const stem = `${fields.name.replaceAll("-", "_")}-${version}`;
    const [file, archive] = fields.source
      ? [`${stem}.tar.gz`, sourceArchive(stem, { version, ...fields })]
      : [`${stem}-py3-none-any.whl`, wheel(stem, { version, ...fields })];
    archives.set(`/files/${file}`, archive);
    const page = `/simple/${fields.name.toLowerCase()}/`;
    const link = `<a href="/files/${file}#sha256=${sha256 ?? hash("sha256", archive)}">${file}</a>`;
    pages.set(page, (pages.get(page) ?? "") + link);
    return `${registry.url}/files/${file}`;
  }
  packages.forEach(publish);
  const index = `${registry.url}/simple`;
  return Object.assign(registry, {
    publish,
    index,
    env: { PIP_INDEX_URL: index, UV_DEFAULT_INDEX: index },
  });
}

function sourceArchive(stem, { name, version, source }) {
  const files = {
    "PKG-INFO": `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`,
    ...source,
  };
  const entries = Object.entries(files).map(([path, data]) => ({ name: `${stem}/${path}`, data }));
  return gzipSync(createTar(entries));
}

function wheel(stem, { name, version, requires = [], extras = [], files }) {
  const metadata = [
    `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`,
    ...extras.map((extra) => `Provides-Extra: ${extra}\n`),
    ...requires.map((spec) => `Requires-Dist: ${spec}\n`),
  ];
  const content = {
    ...files ?? { [`${stem.split("-")[0].toLowerCase()}.py`]: `ID = "${name}@${version}"\n` },
    [`${stem}.dist-info/METADATA`]: metadata.join(""),
    [`${stem}.dist-info/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
  };
  const record = `${stem}.dist-info/RECORD`;
  content[record] = [...Object.keys(content), record].map((path) => `${path},,\n`).join("");
  return zipSync(
    Object.fromEntries(Object.entries(content).map(([path, text]) => [path, strToU8(text)])),
  );
}
