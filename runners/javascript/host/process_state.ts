/**
 * Notes what all threads of a process share, and so outlives a Worker. The function returned puts
 * it back, and tells whether it had changed.
 */
export function rememberProcess(): () => boolean {
  const env = Deno.env.toObject();
  const cwd = Deno.cwd();
  const umask = Deno.umask();
  const describe = (): string => JSON.stringify([Deno.env.toObject(), Deno.cwd(), Deno.umask()]);
  let before = describe();
  return () => {
    if (describe() === before) return false;
    for (const name of Object.keys(Deno.env.toObject())) {
      if (!Object.hasOwn(env, name)) Deno.env.delete(name);
    }
    for (const [name, value] of Object.entries(env)) {
      if (Deno.env.get(name) !== value) Deno.env.set(name, value);
    }
    Deno.chdir(cwd);
    Deno.umask(umask);
    before = describe();
    return true;
  };
}
