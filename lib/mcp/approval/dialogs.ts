/** How a client draws a form. Each was measured in a terminal of 80 columns and 24 rows. */
export interface Dialog {
  /** The most lines of a message that it shows together. */
  lines?: number;
  /** It selects yes for a checkbox that has no default, so that Enter alone would approve. */
  preselectsYes?: boolean;
  /** With nobody at the keyboard it answers `decline`, where other clients answer `cancel`. */
  declinesUnattended?: boolean;
}

/** The smallest dialog shows this much, and cuts off the rest with no way to see it. */
export const SMALLEST = { lines: 4, columns: 72 };

/** By the name that each client gives in its `clientInfo`. */
const DIALOGS = new Map<string | undefined, Dialog>([
  ["claude-code", { lines: SMALLEST.lines }],
  // It cuts off the end of a longer message with no mark.
  ["codex-mcp-client", { lines: 13, preselectsYes: true }],
  // It opens a longer message at its end.
  ["copilot-cli", { lines: 13, preselectsYes: true, declinesUnattended: true }],
]);

/** A client that is not known to hide anything is taken to show a whole message. */
export function dialogOf(clientName: string | undefined): Dialog {
  return DIALOGS.get(clientName) ?? {};
}

/** How long a user has to answer a prompt. */
export const PROMPT_MS = 10 * 60_000;
