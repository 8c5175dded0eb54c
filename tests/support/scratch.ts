import { dirname, join } from "node:path";

/** A project and a home folder that are removed on disposal, and the variables that select them. */
export function scratch(files = {}) {
  const root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "toolkiln-test-" }));
  const project = join(root, "project");
  const home = join(root, "home");
  const state = join(root, "state");
  Deno.mkdirSync(join(project, ".git"), { recursive: true });
  Deno.mkdirSync(home);
  const write = (path, text) => {
    const file = join(project, path);
    Deno.mkdirSync(dirname(file), { recursive: true });
    Deno.writeTextFileSync(file, text);
    return file;
  };
  for (const [path, text] of Object.entries(files)) write(path, text);
  return {
    root,
    project,
    home,
    state,
    catalog: join(project, "toolkiln.jsonc"),
    env: { HOME: home, USERPROFILE: home, TOOLKILN_HOME: state, TOOLKILN_KEYCHAIN: "off" },
    write,
    [Symbol.dispose]: () => Deno.removeSync(root, { recursive: true }),
  };
}
