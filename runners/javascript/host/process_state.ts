/**
 * Notes what all threads of a process share, and so outlives a Worker. The function returned puts
 * it back, and tells whether it had changed.
 */
export function rememberProcess(): () => boolean {
  const env = Deno.env.toObject();
  const cwd = Deno.cwd();
  const umask = Deno.umask();
  const count = Object.keys(env).length;
  const same = (): boolean => {
    const now = Object.entries(Deno.env.toObject());
    return now.length === count && now.every(([name, value]) => env[name] === value) &&
      Deno.cwd() === cwd && Deno.umask() === umask;
  };
  return () => {
    if (same()) return false;
    for (const name of Object.keys(Deno.env.toObject())) {
      if (!Object.hasOwn(env, name)) Deno.env.delete(name);
    }
    for (const [name, value] of Object.entries(env)) {
      if (Deno.env.get(name) !== value) Deno.env.set(name, value);
    }
    Deno.chdir(cwd);
    Deno.umask(umask);
    return true;
  };
}
