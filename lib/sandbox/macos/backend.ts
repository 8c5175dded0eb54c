import { messageOf } from "../../errors/failure.ts";
import { tryRealPath } from "../../files/stat.ts";
import type { Backend, RunningTree } from "../backend.ts";
import { HostAllowlist } from "../../network/host_allowlist.ts";
import { LoopbackServer } from "../../network/loopback_server.ts";
import { serveProxy } from "../../network/proxy.ts";
import { certificates, proxyVariables, VIRTUAL_PROXY_PORT } from "../network_environment.ts";
import { startUnconfined } from "../portable/backend.ts";
import { filesToRun } from "../program_files.ts";
import type { Launch, Listener, Policy, SandboxStatus } from "../sandbox.ts";
import { closedPaths, makeScratch, removeScratch } from "../scratch.ts";
import { seatbeltArguments } from "./profile.ts";

const SANDBOX_EXEC = "/usr/bin/sandbox-exec";
/** $1 is a folder that holds a file, and $2 a port that listens. Neither is granted. */
const ATTEMPTS = `
(: <"$1/canary") && echo read
(: >"$1/written") && echo write
(: <>"/dev/tcp/127.0.0.1/$2") && echo connection
echo refused`;

export const macosBackend: Backend = {
  prove,
  start: (launch, listener, confined) =>
    confined ? startConfined(launch, listener) : startUnconfined(launch, listener),
};

async function startConfined(launch: Launch, listener: Listener): Promise<RunningTree> {
  const { policy, scratch } = launch;
  const allowlist = new HostAllowlist(
    policy.net,
    (value) => listener.refused({ permission: "net", value }),
  );
  // Every local program can reach this port, so the proxy serves only those that know its password.
  const options = { login: `toolkiln:${crypto.randomUUID()}`, interceptor: launch.interceptor };
  const proxy = new LoopbackServer((client) => serveProxy(client, allowlist, options));
  const port = proxy.open();
  const trust = certificates(policy);
  const programs = filesToRun(launch);
  const scopes = { read: policy.read, write: policy.write.filter((path) => path !== scratch) };
  const standardPrograms = policy.standardPrograms || Boolean(policy.helpers);
  const whole: Policy = {
    ...policy,
    read: [...policy.read, ...launch.runtimeFiles ?? [], ...programs.read, ...resolved(trust.read)],
    write: [...policy.write, scratch, ...policy.cache ? [policy.cache] : []],
    standardPrograms,
    run: [
      ...policy.run,
      ...resolved(programs.run),
      ...launch.programFolders ?? [],
      ...standardPrograms ? [scratch] : [],
    ],
  };
  try {
    const started = await startUnconfined({
      ...launch,
      command: SANDBOX_EXEC,
      args: [
        ...seatbeltArguments(whole, port, {
          closed: closedPaths(launch),
          cwd: launch.cwd,
          scopes,
          listed: programs.list,
          scratch,
          protection: launch.protection?.(),
        }),
        launch.command,
        ...launch.args,
      ],
      // A tool cannot reach the keychain, so Deno must use its built-in certificates.
      env: {
        ...trust.env,
        DENO_TLS_CA_STORE: "mozilla",
        ...launch.env,
        ...proxyVariables(port, { ...options, loopbackToo: options.interceptor?.bindsLoopback }),
      },
    }, listener);
    return { ...started, finished: started.finished.finally(() => proxy.close()) };
  } catch (error) {
    await proxy.close();
    throw error;
  }
}

async function prove(): Promise<SandboxStatus> {
  const folder = await makeScratch();
  using canary = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const nothing = { read: [], write: [], run: [], net: [], memoryMb: 0, processes: 0 };
  const confine = seatbeltArguments({ ...nothing, standardPrograms: true }, VIRTUAL_PROXY_PORT);
  try {
    await Deno.writeTextFile(`${folder}/canary`, "canary");
    const { stdout, stderr } = await new Deno.Command(SANDBOX_EXEC, {
      args: [...confine, "/bin/bash", "-c", ATTEMPTS, "bash", folder, String(canary.addr.port)],
      cwd: "/",
      clearEnv: true,
      stdin: "null",
    }).output();
    const [said, complaint] = [stdout, stderr].map((bytes) =>
      new TextDecoder().decode(bytes).trim()
    );
    if (said === "refused") return { enforced: true, detail: "Seatbelt" };
    throw new Error(said ? `a forbidden ${said.split("\n")[0]} was not refused` : complaint);
  } catch (error) {
    return { enforced: false, detail: `Seatbelt does not work here: ${messageOf(error)}.` };
  } finally {
    await removeScratch(folder);
  }
}

/** Seatbelt matches the path that a file really has. */
function resolved(paths: string[]): string[] {
  return paths.flatMap((path) => tryRealPath(path) ?? []);
}
