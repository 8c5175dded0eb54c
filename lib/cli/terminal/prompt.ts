import process from "node:process";
import { createInterface } from "node:readline";
import { Writable } from "node:stream";

/** Lines that follow one another this closely were pasted together. */
const PASTE_MS = 100;

/** Only a typed `y` is a yes. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await read(`${question} [y/N] `, { hidden: false })).trim());
}

export function readHidden(question: string): Promise<string> {
  return read(question, { hidden: true });
}

/** Reads a typed line, or all of a paste, so that no part of it is left for the shell to run. */
function read(question: string, { hidden }: { hidden: boolean }): Promise<string> {
  // With `terminal` set, readline echoes keys to `output` itself, so discarding that hides them.
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const reader = createInterface({ input: process.stdin, output, terminal: hidden });
  const lines: string[] = [];
  let quiet: ReturnType<typeof setTimeout> | undefined;
  process.stderr.write(question);
  return new Promise((resolve) => {
    reader.on("line", (line) => {
      lines.push(line);
      clearTimeout(quiet);
      quiet = setTimeout(() => reader.close(), PASTE_MS);
    }).once("SIGINT", () => {
      reader.close();
      Deno.exit(130);
    }).once("close", () => {
      if (hidden || lines.length === 0) console.error("");
      resolve([...lines, ...reader.line ? [reader.line] : []].join("\n"));
    });
  });
}
