import type { Redirect } from "unbash";
import type { LinkedFile } from "../link.ts";

/** One line of a file. `location` is the name by which Bash knows the file. */
export interface Frame {
  location: string;
  line: number;
}

/** What is known of where a script failed. */
export interface FailurePoint {
  /** Innermost first. */
  frames: Frame[];
  /** The failing command, as Bash prints it. */
  command?: string;
  /** The last line of standard error. */
  lastError: string;
}

/** The lines of a tool's files. */
export class Listing {
  readonly #files: Map<string, LinkedFile & { lines: string[] }>;

  constructor(files: LinkedFile[]) {
    this.#files = new Map(
      files.map((file) => [file.location, { ...file, lines: file.text.split("\n") }]),
    );
  }

  lineAt({ location, line }: Frame): string | undefined {
    return this.#files.get(location)?.lines[line - 1]?.trim().slice(0, 200);
  }

  redirectsAt({ location, line }: Frame): Redirect[] {
    const file = this.#files.get(location);
    if (!file) return [];
    const [from, to] = [line - 1, line].map((count) =>
      file.lines.slice(0, count).join("\n").length
    );
    return file.outline.redirects.filter(({ pos }) => from <= pos && pos < to);
  }

  traceback(point: FailurePoint): string | undefined {
    const shown = this.#corrected(point).flatMap((frame) => {
      // A line past the end of the file is the added call of the entry point.
      const text = this.lineAt(frame);
      if (text === undefined) return [];
      return `  ${this.#files.get(frame.location)!.path}, line ${frame.line}: ${text}`;
    });
    return shown.length > 0 ? `Most recent call first:\n${shown.join("\n")}` : undefined;
  }

  /**
   * The ERR trap does not fire for an unset variable, and gives too early a line for a compound
   * command's redirection. Bash's own message has the right line in both cases.
   */
  #corrected({ frames, command, lastError }: FailurePoint): Frame[] {
    const named = frameNamedIn(lastError);
    const [top, ...callers] = frames;
    if (!top) return named ? [named] : [];
    if (named?.location === top.location && named.line > top.line) return [named, ...callers];
    // In a function, Bash 3.2 gives the trap the line on which the function starts.
    const lines = this.#files.get(top.location)?.lines ?? [];
    const start = command?.split(/ \d?[<>]|\n/, 1)[0];
    if (!start || !OPENS_FUNCTION.test(this.lineAt(top) ?? "")) return frames;
    const index = lines.findIndex((text, index) => index >= top.line - 1 && text.includes(start));
    return index < 0 ? frames : [{ ...top, line: index + 1 }, ...callers];
  }
}

const OPENS_FUNCTION = /^((function +)?[\w:.-]+\s*(\(\)\s*)?)?\{\s*(#.*)?$/;

/** The place that a message from Bash itself starts with. */
export function frameNamedIn(message: string): Frame | undefined {
  const match = message.match(/^(.+?): line (\d+): /);
  return match ? { location: match[1], line: Number(match[2]) } : undefined;
}
