import { hash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { createTar } from "nanotar";
import { serveRegistry } from "./registry.ts";

/**
 * An npm registry on loopback. A package is the fields of its package.json, plus `files` (by
 * default, an index.js that exports its name and version) and `dist` to override the registry's.
 * The version published last is the latest. `env` points an installer at it.
 */
export function npmRegistry(packages = [], options) {
  const packuments = new Map();
  const tarballs = new Map();
  const registry = serveRegistry((path) => {
    if (tarballs.has(path)) return new Response(tarballs.get(path));
    if (packuments.has(path)) return Response.json(packuments.get(path));
  }, options);

  function publish({ files, dist, ...fields }) {
    const manifest = { version: "1.0.0", ...fields };
    const { name, version } = manifest;
    const content = {
      "package.json": JSON.stringify(manifest),
      ...files ?? { "index.js": `exports.id = "${name}@${version}";` },
    };
    const tarball = gzipSync(
      createTar(Object.entries(content).map(([path, data]) => ({ name: `package/${path}`, data }))),
    );
    const path = `/${name}/-/${name.split("/").at(-1)}-${version}.tgz`;
    tarballs.set(path, tarball);
    const integrity = `sha512-${hash("sha512", tarball, "base64")}`;
    manifest.dist = { tarball: registry.url + path, integrity, ...dist };
    const versions = { ...packuments.get(`/${name}`)?.versions, [version]: manifest };
    packuments.set(`/${name}`, { name, versions, "dist-tags": { latest: version } });
    return manifest.dist;
  }
  packages.forEach(publish);
  // In upper case, Deno would look there for a checkout's own dependencies too.
  return Object.assign(registry, { publish, env: { npm_config_registry: registry.url } });
}
