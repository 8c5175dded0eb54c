import type { Progress } from "../../../runners/wire.ts";
import { oneLine, shorten } from "../../text/plain_text.ts";
import { isCapable, widthOf } from "./style.ts";

const CELLS = 24;
const FRAME_MS = 50;
const ERASE = "\r\x1b[K";
// With wrapping off, wide characters cannot spill onto a line that ERASE would miss.
const [NO_WRAP, WRAP] = ["\x1b[?7l", "\x1b[?7h"];

export function progressLine({ done, total, message }: Progress): string {
  const label = oneLine(message ?? "");
  if (!total || total < 0) return label || String(done);
  const share = Math.min(Math.max(done / total, 0), 1) || 0;
  const bar = "█".repeat(Math.round(share * CELLS)).padEnd(CELLS, "░");
  return `${bar} ${String(Math.floor(share * 100)).padStart(3)}% ${label}`.trimEnd();
}

/** One line of standard error that shows the latest progress, where that is a terminal. */
export class ProgressBar {
  readonly #visible = isCapable(Deno.stderr);
  #waiting?: Progress;
  #pause?: ReturnType<typeof setTimeout>;
  #drawn = false;

  show(progress: Progress): void {
    if (!this.#visible) return;
    this.#waiting = progress;
    if (this.#pause === undefined) this.#draw();
  }

  clear(): void {
    clearTimeout(this.#pause);
    if (this.#drawn) write(ERASE);
    [this.#waiting, this.#pause, this.#drawn] = [undefined, undefined, false];
  }

  #draw(): void {
    this.#pause = undefined;
    if (!this.#waiting) return;
    const line = shorten(progressLine(this.#waiting), widthOf(Deno.stderr) - 1);
    write(ERASE + NO_WRAP + line + WRAP);
    [this.#waiting, this.#drawn] = [undefined, true];
    this.#pause = setTimeout(() => this.#draw(), FRAME_MS);
  }
}

function write(text: string): void {
  Deno.stderr.writeSync(new TextEncoder().encode(text));
}
