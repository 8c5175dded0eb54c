/** Whether a test that needs this program must be skipped. In CI a missing one is a failure. */
export function lacks(program) {
  const folders = (Deno.env.get("PATH") ?? "").split(Deno.build.os === "windows" ? ";" : ":");
  const found = folders.some((folder) =>
    ["", ".exe"].some((ending) => {
      try {
        return Deno.statSync(`${folder}/${program}${ending}`).isFile;
      } catch {
        return false;
      }
    })
  );
  if (!found && Deno.env.get("CI")) throw new Error(`CI needs ${program}, which is not on PATH.`);
  return !found;
}

const PROGRAMS = { python: "python3", ruby: "ruby", bash: "bash" };

export function lacksLanguage(language) {
  return language in PROGRAMS && lacks(PROGRAMS[language]);
}
