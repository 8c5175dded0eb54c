import type { Builtins } from "../modules/builtins.ts";

type Fs = typeof import("node:fs");
type Options = string | { flag?: string; mode?: number | string } | null | undefined;

/**
 * Patches `writeFile` and `appendFile` to treat `mode` as Node does: it applies only to a new file,
 * less the umask. Deno sets it outright, so that any append would leave a file writable by all.
 */
export function keepFileModes(exports: object, builtins: Builtins): void {
  const fs = exports as Fs;
  const { writeFileSync } = fs;
  for (const [name, defaultFlag] of [["writeFile", "w"], ["appendFile", "a"]] as const) {
    const original = { sync: fs[`${name}Sync`], callback: fs[name], promise: fs.promises[name] };

    /** Returns how to open the file, unless Deno would leave its mode alone. */
    const plan = (file: unknown, options: Options) => {
      const { flag = defaultFlag, mode, ...rest } = typeof options === "string"
        ? { encoding: options } as Exclude<Options, string> & object
        : options ?? {};
      const isPath = typeof file === "string" || file instanceof URL || file instanceof Uint8Array;
      const setsMode = mode !== undefined || name === "appendFile";
      return isPath && setsMode ? { path: file as string, flag, mode, rest } : undefined;
    };

    const writeFileLater = async (file: string, data: string, options: Options): Promise<void> => {
      const open = plan(file, options);
      if (!open) return await original.promise(file, data, options as object);
      await using handle = await fs.promises.open(open.path, open.flag, open.mode);
      await handle.writeFile(data, open.rest);
    };

    Object.assign(fs.promises, { [name]: writeFileLater });
    Object.assign(fs, {
      [name](file: string, data: string, ...rest: unknown[]): void {
        if (!plan(file, rest.length > 1 ? rest[0] as Options : undefined)) {
          return Reflect.apply(original.callback, fs, [file, data, ...rest]);
        }
        const { callbackify } = builtins.load<typeof import("node:util")>("util");
        const callback = rest.pop() as () => void;
        callbackify(writeFileLater)(file, data, rest[0] as Options, callback);
      },
      [`${name}Sync`](file: string, data: string, options: Options): void {
        const open = plan(file, options);
        if (!open) return original.sync(file, data, options as object);
        const fd = fs.openSync(open.path, open.flag, open.mode);
        try {
          writeFileSync(fd, data, open.rest);
        } finally {
          fs.closeSync(fd);
        }
      },
    });
  }
}
