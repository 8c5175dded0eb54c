/** The live processes that descend from `pid`. Empty where there is no /proc. */
export function descendants(pid) {
  const read = (path) => Deno.readTextFileSync(`/proc/${pid}/task/${path}`);
  try {
    return [...Deno.readDirSync(`/proc/${pid}/task`)]
      .flatMap(({ name }) => read(`${name}/children`).split(" ").filter(Boolean))
      .flatMap((child) => [child, ...descendants(child)]).filter((child) => stateOf(child));
  } catch {
    return [];
  }
}

/** `R` while it runs, another letter while it waits, nothing once it has ended. */
export function stateOf(pid) {
  try {
    const states = [...Deno.readDirSync(`/proc/${pid}/task`)]
      .map(({ name }) =>
        /.*\) (\w)/s.exec(Deno.readTextFileSync(`/proc/${pid}/task/${name}/stat`))[1]
      );
    return states.includes("R") ? "R" : states.find((state) => state !== "Z");
  } catch {
    return undefined;
  }
}

/** Asks `ps`, so that it works where there is no /proc. */
export function isRunning(pid) {
  const { stdout } = new Deno.Command("ps", { args: ["-o", "stat=", "-p", String(pid)] })
    .outputSync();
  return /^\s*[^Z\s]/.test(new TextDecoder().decode(stdout));
}
