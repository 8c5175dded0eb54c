interface Context {
  call<Result>(name: string, args: object): Promise<Result>;
  progress(done: number, total: number, message: string): void;
}

interface Note {
  file: string;
  line: number;
  tag: string;
  text: string;
}

export async function main(
  { days = 7 }: { days?: number },
  context: Context,
): Promise<{ path: string; notes: number }> {
  context.progress(0, 2, "Reading the history and the notes");
  const [digest, notes] = await Promise.all([
    context.call<string>("git_digest", { days }),
    context.call<Note[]>("find_todos", {}),
  ]);

  context.progress(1, 2, "Writing the report");
  const today = new Date().toISOString().slice(0, 10);
  const open = notes.map(({ file, line, tag, text }) => `- ${file}:${line} ${tag} ${text}`);
  const parts = [`# Report for ${today}`, digest, "## Open notes", open.join("\n") || "None."];
  const path = `reports/${today}.md`;
  await Deno.writeTextFile(path, `${parts.join("\n\n")}\n`);
  return { path, notes: notes.length };
}
