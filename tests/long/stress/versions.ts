import { lacksLanguage } from "../../support/runtimes.ts";

/** Files that a version may ask to read. Each holds its own name. */
export const SCOPES = ["data/a", "data/b", "data/c"];

const script = (id, scope) =>
  `export async function main(args) {
  await Deno.writeTextFile(Deno.env.get("TMPDIR") + "/note", args.token).catch(() => {});
  await new Promise((go) => setTimeout(go, 30));
  return ["${id}", args.token, ${scope ? `Deno.readTextFileSync("${scope}")` : '""'}];
}`;

/** Each leaves a scratch file, stays long enough to be killed, and returns id, token and text. */
const SOURCES = {
  javascript: script,
  typescript: script,
  python: (id, scope) =>
    `import contextlib, os, pathlib, time
def main(token):
    with contextlib.suppress(OSError):
        pathlib.Path(os.environ["TMPDIR"], "note").write_text(token)
    time.sleep(0.03)
    return ["${id}", token, ${scope ? `open("${scope}").read()` : '""'}]`,
  ruby: (id, scope) =>
    `def main(token:)
  File.write("#{ENV['TMPDIR']}/note", token) rescue nil
  sleep 0.03
  ["${id}", token, ${scope ? `File.read("${scope}")` : '""'}]
end`,
  bash: (id, scope) =>
    `main() {
  text=${scope ? `$(cat ${scope})` : ""}
  echo "$ARG_token" >"$TMPDIR/note" || true
  sleep 0.03
  printf '["${id}", "%s", "%s"]' "$ARG_token" "$text"
}`,
};

const LANGUAGES = Object.keys(SOURCES).filter((language) => !lacksLanguage(language));
let made = 0;

/** A content that no tool has had before. */
export function newVersion(name, { pick }) {
  const scope = pick([undefined, undefined, ...SCOPES]);
  return { id: `${name}-v${++made}`, language: pick(LANGUAGES), scope };
}

export function entryOf(name, { id, language, scope }) {
  return {
    name,
    description: id,
    language,
    source: SOURCES[language](id, scope),
    input_schema: { type: "object", properties: { token: { type: "string" } } },
    permissions: scope ? { read: [scope] } : {},
  };
}
