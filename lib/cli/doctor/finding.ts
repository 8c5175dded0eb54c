export interface Finding {
  subject: string;
  /** A `problem` stops tools from running. A `note` is worth knowing. */
  status: "ok" | "note" | "problem";
  detail: string;
  remedy?: string;
}
