import type { Reply } from "../../runners/wire.ts";
import { Failure } from "../errors/failure.ts";
import { isJsonObject, type Json } from "../json/exact.ts";
import { covers, ownClaims } from "../permissions/claims.ts";
import { valueFor } from "../permissions/kinds/tools.ts";
import type { AuditLog } from "../project/audit_log.ts";
import type { Upstreams } from "../upstreams/upstreams.ts";
import type { PreparedTool } from "./prepared_tool.ts";

interface ServerCall {
  server: string;
  tool: string;
  args: Json | undefined;
  /** It fires when the caller ends, or shortly before its time is up. */
  signal: AbortSignal;
}

/** Answers a running tool's call to a tool of another server, which the caller has declared. */
export async function callServerTool(
  { entry, claims }: PreparedTool,
  { server: serverName, tool, args = {}, signal }: ServerCall,
  { upstreams, log }: { upstreams: Upstreams; log: AuditLog },
): Promise<Reply> {
  const name = `${serverName}/${tool}`;
  const server = upstreams.registry.requireRecent(serverName);
  const wanted = { kind: "tools", value: valueFor(server, tool) } as const;
  if (!ownClaims(claims).some((claim) => covers(claim, wanted))) {
    throw new Failure(
      `The server "${serverName}" was replaced while "${entry.name}" was running, and its ` +
        `approval is for the old one. Call "${entry.name}" again.`,
      { code: "not_allowed" },
    );
  }
  if (!isJsonObject(args)) throw new Failure(`The arguments of "${name}" must be an object.`);

  const logEnd = log.startCall(name);
  const reply = await (await upstreams.connectionTo(server)).call(tool, args, signal);
  logEnd(reply && "json" in reply ? "ok" : "failed");
  if (reply) return reply;
  throw new Failure(`"${name}" had not answered when the time of "${entry.name}" was nearly up.`, {
    code: "over_limit",
    remedies: [{ action: "raise_limit", tool: entry.name, field: "timeout_ms" }],
  });
}
