/**
 * Saves the state that all threads of a process share, and that would therefore outlive a Worker.
 * Returns a function that restores it.
 */
export function saveProcessState(): () => void {
  const env = Deno.env.toObject();
  const cwd = Deno.cwd();
  const umask = Deno.umask();
  return () => {
    const current = Deno.env.toObject();
    for (const name of Object.keys(current)) {
      if (!Object.hasOwn(env, name)) Deno.env.delete(name);
    }
    for (const [name, value] of Object.entries(env)) {
      if (current[name] !== value) Deno.env.set(name, value);
    }
    Deno.chdir(cwd);
    Deno.umask(umask);
  };
}
