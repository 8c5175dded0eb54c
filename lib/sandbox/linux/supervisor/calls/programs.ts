import { readProcLink } from "../../kernel/descriptors.ts";
import { statusAt } from "../../kernel/files.ts";
import { ERROR } from "../../kernel/numbers.ts";
import { isStandardProgram } from "../../launch/file_rules.ts";
import type { Answer, CallFamily, SupervisedTree } from "../family.ts";
import type { Notification } from "../notification.ts";
import { pathAt, resolvePath } from "../resolve.ts";

/**
 * Reports the programs that Landlock is about to refuse. It also keeps a tool's own code to the
 * programs that it declared, where the standard ones are open only as their helpers. That catches
 * mistakes and is no boundary, because a granted program can be told to start any of them.
 */
export function programCalls({ launch, listener, processes, files }: SupervisedTree): CallFamily {
  const { run, standardPrograms } = launch.policy;

  function isStartedByTool(call: Notification): boolean {
    return Number(call.status("PPid")) === processes.first &&
      readProcLink(`${call.thread}/exe`) === readProcLink(`${processes.first}/exe`);
  }

  function execve(call: Notification): Answer {
    const found = locateProgram(call);
    if (!found || run.includes(found.path)) return call.continue();
    const isStandard = isStandardProgram(found.path);
    const isUndeclared = isStandard && !standardPrograms && isStartedByTool(call);
    if (isUndeclared || !files.mayStart(found.path)) {
      listener.refused({ permission: "run", value: found.name });
    }
    return isUndeclared ? -ERROR.EACCES : call.continue();
  }

  function locateProgram(call: Notification): { path: string; name: string } | undefined {
    try {
      using at = resolvePath(call, { ...pathAt(call, 0), follow: true }, processes);
      const status = statusAt(at);
      if (status?.kind !== "file" || !(status.mode & 0o111)) return undefined;
      return { path: at.path, name: at.aliases[0] ?? at.path };
    } catch {
      // The kernel gives the error, or starts the program if only the server could not look.
      return undefined;
    }
  }

  return { handlers: { execve } };
}
