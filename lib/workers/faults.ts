import type { Fault } from "../../runners/wire.ts";
import { LIMITS } from "../product/limits.ts";
import type { Exit } from "../sandbox/sandbox.ts";

const mebibytes = (bytes: number): string => `${bytes / 2 ** 20} MiB`;

export const CANCELLED: Fault = { type: "Cancelled", message: "The call was cancelled." };

export const REVOKED: Fault = {
  type: "Revoked",
  message: "The user revoked this tool's approval, so the call was ended.",
};

export const RESULT_TOO_LARGE: Fault = {
  type: "ResultTooLarge",
  message: `The result is over the limit of ${mebibytes(LIMITS.resultBytes)}. ` +
    `Return less, or write it to a file in a "write" scope.`,
};

export const TOO_MUCH_OUTPUT: Fault = {
  type: "TooMuchOutput",
  message: `The tool printed more than the limit of ${mebibytes(LIMITS.outputBytes)}.`,
};

export const BROKEN_CHANNEL: Fault = {
  type: "BrokenChannel",
  message: "The tool wrote to descriptor 3, which carries its result. Use another descriptor.",
};

export function timedOut(ms: number): Fault {
  return {
    type: "Timeout",
    message: `The call timed out after ${ms} ms and was ended.`,
    remedies: [{ action: "raise_limit", field: "timeout_ms" }],
  };
}

export function exited({ code, signal, limit }: Exit, memoryMb: number): Fault {
  if (limit === "memory") {
    return {
      type: "MemoryLimit",
      message: `The tool passed its memory limit of ${memoryMb} MB and was ended.`,
      remedies: [{ action: "raise_limit", field: "memory_mb" }],
    };
  }
  if (limit === "processes") {
    return {
      type: "ProcessLimit",
      message: `The tool passed the limit of ${LIMITS.processes} processes and was ended.`,
    };
  }
  if (limit === "scratch") {
    return {
      type: "ScratchLimit",
      message: `The tool's temporary files passed the limit of ${mebibytes(LIMITS.scratchBytes)} ` +
        `and it was ended. Write large files to a "write" scope.`,
    };
  }
  if (limit === "cache") {
    return {
      type: "CacheLimit",
      message:
        `The tool's cache passed the limit of ${mebibytes(LIMITS.cacheBytes)}, so the call ` +
        `was ended and the cache was emptied. Write large files to a "write" scope.`,
    };
  }
  const how = signal ? `was killed by signal ${signal}` : `exited with status ${code}`;
  return { type: "Exit", message: `The tool's process ${how} before it returned a result.` };
}
