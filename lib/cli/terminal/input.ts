import { messageOf, UsageFailure } from "../../errors/failure.ts";

/** Reads a file as text, or standard input for `-`. It fails as soon as it passes `mostBytes`. */
export async function readInput(path: string, mostBytes: number): Promise<string> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  try {
    for await (const chunk of (path === "-" ? Deno.stdin : await Deno.open(path)).readable) {
      if ((size += chunk.length) > mostBytes) throw new Error(`it is over ${mostBytes} bytes`);
      chunks.push(chunk);
    }
  } catch (error) {
    throw new UsageFailure(`Cannot read ${nameOfInput(path)}: ${messageOf(error)}.`);
  }
  const bytes = await new Blob(chunks).bytes();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new UsageFailure(`The text of ${nameOfInput(path)} is not UTF-8. Save it as UTF-8.`);
  }
}

export function nameOfInput(path: string): string {
  return path === "-" ? "standard input" : path;
}
