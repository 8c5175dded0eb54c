/** One line of the log. It never holds an argument, a result or a secret. */
export interface Event {
  /** ISO 8601. */
  at: string;
  event: string;
  tool: string;
  detail?: string;
}
