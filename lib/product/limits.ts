const MIB = 1024 * 1024;

/** The limits that the manual states. Sizes are bytes of UTF-8. */
export const LIMITS = {
  sourceBytes: 10_000_000,
  argumentBytes: 8 * MIB,
  argumentDepth: 128,
  /** This bounds one MCP message, and fits the largest source with every character escaped. */
  messageBytes: 64 * MIB,
  messageDepth: 512,
  messageValues: 5_000_000,
  /** Some clients cut a longer result, so it is also kept, to be read in parts. */
  uncutResultBytes: 24_000,
  inlineResultBytes: 80_000,
  /** This bounds the whole reply that stands for a result past the inline limit. */
  truncatedResultBytes: 8_000,
  /** This bounds the images and audio in one result. Clients disconnect at 10 MiB. */
  contentBytes: 8 * MIB,
  resultBytes: 64 * MIB,
  logBytes: 8_000,
  /** This bounds all that one call prints. Only `logBytes` of it is kept. */
  outputBytes: 256 * MIB,
  /** The proxy holds a body up to this size in memory, to put a bound secret in or take it out. */
  boundBodyBytes: MIB,
  runningCalls: 32,
  waitingCalls: 1_000,
  jobs: 16,
  timeoutMs: 86_400_000,
  callDepth: 8,
  tools: 5_000,
  processes: 64,
  threads: 2_048,
  scratchBytes: 2_048 * MIB,
  cacheBytes: 10_240 * MIB,
  /** This bounds the old content that is kept for undoing one call. */
  savedBytes: 1_024 * MIB,
  changedPaths: 500_000,
  journalBytes: 2_048 * MIB,
  journalCalls: 1_000,
  journalDays: 14,
  defaultMemoryMb: 512,
  /** These bound one install script, or one step of building a wheel. */
  buildMemoryMb: 4_096,
  buildMinutes: 15,
} as const;
