import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../support/product.ts";
import { lacks } from "../../support/runtimes.ts";
import { scratch } from "../../support/scratch.ts";
import { until } from "../../support/until.ts";

const ignore = Deno.build.os !== "linux" ||
  ["dbus-daemon", "gnome-keyring-daemon", "secret-tool"].some(lacks);

/** This bus can start no service, so the only keyring on it is the test's own. */
const BUS = (socket) =>
  `<busconfig><type>session</type><listen>unix:path=${socket}</listen><policy context="default">
  <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`;

/** Starts a session bus and an unlocked keyring in the scratch home. */
async function secretService({ home }, stack) {
  const socket = join(home, "bus");
  const env = {
    PATH: Deno.env.get("PATH"),
    HOME: home,
    XDG_RUNTIME_DIR: home,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${socket}`,
  };
  const command = (program, args, stdio) =>
    new Deno.Command(program, { args, env, clearEnv: true, ...stdio });
  const quiet = { stdin: "piped", stdout: "null", stderr: "null" };
  const start = async (program, args, input) => {
    const child = stack.use(command(program, args, quiet).spawn());
    await new Blob([input]).stream().pipeTo(child.stdin);
  };
  Deno.writeTextFileSync(join(home, "bus.conf"), BUS(socket));
  await start("dbus-daemon", ["--nofork", `--config-file=${home}/bus.conf`], "");
  await until(() => readdirSync(home).includes("bus"));
  await start("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"], "word");
  const search = () =>
    command("secret-tool", ["search", "--all", "service", "toolkiln"]).outputSync();
  await until(() => search().success);
  return {
    env: { DBUS_SESSION_BUS_ADDRESS: env.DBUS_SESSION_BUS_ADDRESS, TOOLKILN_KEYCHAIN: "" },
    values: () =>
      [...new TextDecoder().decode(search().stdout).matchAll(/^secret = (.*)$/gm)]
        .map(([, value]) => value).sort(),
  };
}

Deno.test(
  "secrets go into a real Secret Service, and old ones move there",
  { ignore },
  async () => {
    using space = scratch({ "length.sh": '# Counts.\necho "${#OLD} ${#NEW}"\n' });
    await using stack = new AsyncDisposableStack();
    const { env, values } = await secretService(space, stack);
    const toolkiln = async (args, options) => {
      const { code, stdout, stderr } = await run(space, args, options);
      assert.equal(code, 0, stderr);
      return stdout;
    };
    assert.match(await toolkiln(["secret", "set", "OLD"], { stdin: "x" }), /in a file.*--host/s);
    const [folder] = readdirSync(join(space.state, "projects"));
    const file = join(space.state, "projects", folder, "secrets.json");
    Deno.writeTextFileSync(file, JSON.stringify({ version: 1, rows: [["OLD", "old-canary"]] }));
    const { findings } = JSON.parse((await run(space, ["doctor", "--json"], { env })).stdout);
    assert.match(
      findings.find(({ subject }) => subject === "secrets").detail,
      /Secret Service.*OLD/,
    );

    await toolkiln(["secret", "set", "NEW"], { env, stdin: "new-canary é" });
    assert.deepEqual(values(), ["new-canary é", "old-canary"]);
    assert.doesNotMatch(Deno.readTextFileSync(file), /canary/);
    // An MCP client starts its servers without the bus's address.
    await toolkiln(["add", "length.sh", "--env", "OLD,NEW", "--allow-env"]);
    assert.match(await toolkiln(["call", "length", "--allow-env"]), /10 12/);

    const long = await toolkiln(["secret", "set", "NEW"], { env, stdin: "x".repeat(20_000) });
    assert.match(long, /in a file/);
    await toolkiln(["secret", "remove", "OLD"], { env });
    assert.deepEqual(values(), []);
  },
);
