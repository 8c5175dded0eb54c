import process from "node:process";
import { createInterface } from "node:readline";
import { Writable } from "node:stream";

/** Only a typed `y` is a yes. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await readLine(`${question} [y/N] `, { hidden: false })).trim());
}

export function readHidden(question: string): Promise<string> {
  return readLine(question, { hidden: true });
}

/** One typed line; an empty one at end of input. */
function readLine(question: string, { hidden }: { hidden: boolean }): Promise<string> {
  // As a `terminal`, readline turns the echo off and does its own, which goes nowhere.
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output, terminal: hidden });
  process.stderr.write(question);
  return new Promise((resolve) => {
    let typed: string | undefined;
    lines.once("line", (line) => {
      typed = line;
      lines.close();
    }).once("SIGINT", () => {
      lines.close();
      Deno.exit(130);
    }).once("close", () => {
      if (hidden || typed === undefined) console.error("");
      resolve(typed ?? "");
    });
  });
}
