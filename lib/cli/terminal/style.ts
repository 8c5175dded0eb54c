const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;

export type Style = keyof typeof CODES;

/** Whether a stream is a terminal that understands escape sequences. */
export function isCapable(stream: { isTerminal(): boolean }): boolean {
  return stream.isTerminal() && Deno.env.get("TERM") !== "dumb";
}

const COLOURED = !Deno.noColor && isCapable(Deno.stdout) && isCapable(Deno.stderr);

/** Styles `text`, whose control characters must already be escaped. */
export function paint(style: Style | undefined, text: string): string {
  return COLOURED && style ? `\x1b[${CODES[style]}m${text}\x1b[0m` : text;
}

/** How many characters fit on a line of the stream. Only a terminal has a limit. */
export function widthOf(stream: { isTerminal(): boolean }): number {
  return stream.isTerminal() ? Deno.consoleSize().columns || 80 : Infinity;
}
