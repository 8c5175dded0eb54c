import type { Builtins } from "./builtins.ts";

export function isAddOn(url: string): boolean {
  return url.endsWith(".node");
}

/** Fills `module.exports` from the add-on at `path`. */
export function loadAddOn(module: object, path: string, builtins: Builtins): void {
  const process = builtins.forTool("process") as NodeJS.Process;
  try {
    process.dlopen(module, path);
  } catch (error) {
    if (error instanceof Deno.errors.NotCapable) throw error;
    throw new Error(
      `Cannot load the add-on ${path}. It must be built for this system and use Node-API; one ` +
        `that uses V8 or NAN directly runs only in Node. ${(error as Error).message}`,
    );
  }
}
