/** Every path beneath a folder, with its kind, mode, and content or target. */
export function treeOf(root, path = "") {
  const tree = {};
  for (const { name } of Deno.readDirSync(root + path)) {
    if (name === "toolkiln.jsonc") continue;
    const at = `${path}/${name}`;
    const { mode, isFile, isSymlink, isDirectory } = Deno.lstatSync(root + at);
    const content = isFile
      ? Deno.readTextFileSync(root + at)
      : isSymlink && Deno.readLinkSync(root + at);
    Object.assign(
      tree,
      { [at]: `${mode.toString(8)} ${content}` },
      isDirectory && treeOf(root, at),
    );
  }
  return tree;
}

/** Adds a tool that runs the Bash script that it is given, and returns a function that calls it. */
export async function shellTool(kiln, fields = {}) {
  const { name = "shell" } = fields;
  await kiln.grant({
    name,
    language: "python",
    call_style: "keywords",
    source:
      "import subprocess\ndef main(script):\n  subprocess.run(['bash', '-ec', script], check=True)",
    permissions: { write: ["."] },
    ...fields,
  });
  return (script, context) => kiln.call(name, { script }, context);
}
