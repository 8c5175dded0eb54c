import type { Entry } from "../catalog/entry.ts";
import type { ToolStatus } from "../inventory/status.ts";

/** How a source arrived, where that decides how it is inspected. */
export interface SourceOrigin {
  /** It was sent as `code` or `codePath`, so diy-tools-mcp's conventions apply. */
  diy?: boolean;
  /** Its language was not stated. */
  defaulted?: boolean;
  /** The entry whose source it replaces, when no call style was stated. */
  replaces?: Entry;
}

/** An entry on its way into the catalog. */
export interface Draft {
  entry: Entry;
  /** It is `recorded` if all of the entry came through toolkiln, or from an entry that was. */
  trust: ToolStatus["trust"];
  origin?: SourceOrigin;
  /** It is one of many scripts being imported, and its packages may be guesses. */
  imported?: boolean;
  /** A tool that is not stored yet goes into the personal catalog. */
  personal?: boolean;
}
