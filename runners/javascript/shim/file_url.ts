const WINDOWS = Deno.build.os === "windows";

function escaped(path: string): string {
  const slashed = WINDOWS ? path.replaceAll("\\", "/").replace(/^[A-Za-z]:/, "/$&") : path;
  return encodeURI(slashed.toWellFormed()).replace(/[?#]/g, encodeURIComponent);
}

/** Does what `pathToFileURL` does, without loading `node:url`. A relative path starts at `folder`. */
export function fileUrl(path: string, folder: string = "/"): string {
  const text = escaped(path);
  const base = `file://${escaped(folder).replace(/\/?$/, "/")}`;
  return new URL(text.startsWith("/") ? text : `./${text}`, base).href;
}

/** Does what `fileURLToPath` does, without loading `node:url`. */
export function filePath(url: string): string {
  const { hostname, pathname } = new URL(url);
  const path = decodeURIComponent(pathname);
  if (!WINDOWS) return path;
  return (hostname ? `//${hostname}${path}` : path.replace(/^\/(?=[A-Za-z]:)/, ""))
    .replaceAll("/", "\\");
}
