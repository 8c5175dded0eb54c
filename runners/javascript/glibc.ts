let version: string | undefined;

/** Returns the version of glibc, on a system that has it. */
export function glibcVersion(): string | undefined {
  if (version || Deno.build.os !== "linux") return version;
  const { symbols } = Deno.dlopen("libc.so.6", {
    gnu_get_libc_version: { parameters: [], result: "pointer" },
  });
  return version = Deno.UnsafePointerView.getCString(symbols.gnu_get_libc_version()!);
}
