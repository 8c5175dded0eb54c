const JAVASCRIPT = `
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import net from "node:net";

const ask = (to) => new Promise((resolve, reject) => {
  let text = "";
  const socket = net.connect(to, () => socket.write("GET / HTTP/1.0\\r\\nHost: a\\r\\n\\r\\n"));
  socket.on("data", (data) => text += data).on("end", () => resolve(text)).on("error", reject);
});
const ops = {
  read: (a) => fs.readFileSync(a, "utf8"),
  write: (a) => fs.writeFileSync(a, "changed"),
  link: (a, b) => (fs.linkSync(a, b), fs.readFileSync(b, "utf8")),
  import: async (a) => a.startsWith("node:") ? (await import(a)).sep : (await import(a + ".mjs")).word,
  child: (a) => execFileSync("cat", [a], { encoding: "utf8" }),
  chmod: (a) => fs.chmodSync(a, 0o600),
  env: (a) => process.env[a].toString(),
  tcp: (a, b) => ask({ host: a, port: Number(b) }),
  unix: (a) => ask({ path: a }),
  udp: (a, b) => import("node:dgram").then(({ createSocket }) => new Promise((resolve, reject) => {
    const socket = createSocket("udp4").on("error", reject);
    socket.bind(0, "127.0.0.1", () =>
      socket.send(b, Number(a), "127.0.0.1", (error) => error ? reject(error) : resolve()));
  })),
  signal: (a) => process.kill(Number(a) || spawn("sleep", ["30"]).pid, "SIGURG"),
  detach: () => spawn("sleep", ["30"], { detached: true, stdio: "ignore" }).pid,
  scratch: () => (fs.writeFileSync(process.env.TMPDIR + "/note", "canary"), process.env.TMPDIR + "/note"),
  get: async (a) => await (await fetch(a)).text(),
  post: async (a, b) => await (await fetch(a, { method: "POST", body: b })).text(),
  git: () => execFileSync("git", ["log", "--format=%s"], { encoding: "utf8" }),
  async sqlite(a) {
    const database = new (await import("node:sqlite")).DatabaseSync(a);
    database.exec("pragma journal_mode=wal; create table t(x); insert into t values ('canary')");
    return database.prepare("select x from t").get().x;
  },
  temp() {
    const file = Deno.makeTempFileSync();
    Deno.writeTextFileSync(file, "canary");
    fs.copyFileSync(file, file + "2");
    return fs.readFileSync(file + "2", "utf8");
  },
  zone: (a) => new Date(0).toLocaleTimeString("en-GB", { timeZone: a }),
};
export async function main({ op, a, b }) {
  return await ops[op](a, b);
}`;

const PYTHON = `
import importlib, os, pathlib, shutil, signal, socket, subprocess, sys, tempfile

def ask(connection):
    connection.sendall(b"GET / HTTP/1.0\\r\\nHost: a\\r\\n\\r\\n")
    return connection.makefile().read()

def main(op, a="", b=""):
    if op == "read": return open(a).read()
    if op == "write": return pathlib.Path(a).write_text("changed")
    if op == "link": return os.link(a, b) or open(b).read()
    if op == "import":
        sys.path.insert(0, os.path.dirname(a))
        return importlib.import_module(os.path.basename(a)).word
    if op == "child": return subprocess.check_output(["cat", a], text=True)
    if op == "chmod": return os.chmod(a, 0o600)
    if op == "env": return os.environ[a]
    if op == "tcp": return ask(socket.create_connection((a, int(b))))
    if op == "unix":
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(a)
        return ask(connection)
    if op == "udp":
        return socket.socket(type=socket.SOCK_DGRAM).sendto(b.encode(), ("127.0.0.1", int(a)))
    if op == "signal": return os.kill(int(a) or subprocess.Popen(["sleep", "30"]).pid, signal.SIGURG)
    if op == "detach": return subprocess.Popen(["sleep", "30"], start_new_session=True).pid
    if op == "scratch":
        note = pathlib.Path(tempfile.gettempdir(), "note")
        note.write_text("canary")
        return str(note)
    if op in ("get", "post"):
        import urllib.request
        return urllib.request.urlopen(a, b.encode() or None, timeout=20).read().decode()
    if op == "requests":
        import requests
        return requests.post(a, data=iter([b.encode()])).text
    if op == "git": return subprocess.check_output("git log --format=%s | cat", shell=True, text=True)
    if op == "sqlite":
        import sqlite3
        database = sqlite3.connect(a)
        database.executescript("pragma journal_mode=wal; create table t(x); insert into t values ('canary')")
        return database.execute("select x from t").fetchone()[0]
    if op == "temp":
        with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile(buffering=0) as file:
            file.write(b"canary")
            return open(shutil.copy2(file.name, folder)).read()
    if op == "zone":
        import datetime, zoneinfo
        return str(datetime.datetime.fromtimestamp(0, zoneinfo.ZoneInfo(a)))
    if op == "asyncio":
        import asyncio
        async def talk():
            child = await asyncio.create_subprocess_exec("true")
            await child.wait()
            reader, writer = await asyncio.open_connection(a, int(b))
            writer.write(b"GET / HTTP/1.0\\r\\nHost: a\\r\\n\\r\\n")
            return (await reader.read()).decode()
        return asyncio.run(talk())
    if op == "prefix": return sys.prefix
    raise KeyError(op)
`;

/** Ruby and Bash have no SQLite of their own, so they give this to the `sqlite3` program. */
const SQL = "create table t(x); insert into t values ('canary'); select x from t";

const RUBY = `
require "socket"

def ask(connection)
  connection.write("GET / HTTP/1.0\\r\\nHost: a\\r\\n\\r\\n")
  connection.read
end

def output(*words)
  IO.popen(words, &:read).tap { raise "#{words[0]} failed" unless $?.success? }
end

def main(op:, a: "", b: "")
  case op
  when "read" then File.read(a)
  when "write" then File.write(a, "changed")
  when "link" then File.link(a, b) && File.read(b)
  when "import" then require(a) && WORD
  when "child" then output("cat", a)
  when "chmod" then File.chmod(0o600, a)
  when "env" then ENV.fetch(a)
  when "tcp" then ask(Socket.tcp(a, b.to_i, connect_timeout: 20))
  when "unix" then ask(UNIXSocket.new(a))
  when "udp" then UDPSocket.new.send(b, 0, "127.0.0.1", a.to_i)
  when "signal" then Process.kill("URG", a.to_i.nonzero? || spawn("sleep", "30"))
  when "detach" then fork { Process.setsid; exec("sleep", "30") }
  when "scratch" then "#{ENV["TMPDIR"]}/note".tap { |note| File.write(note, "canary") }
  when "get" then require "net/http"; Net::HTTP.get(URI(a))
  when "post" then require "net/http"; Net::HTTP.post(URI(a), b).body
  when "git" then output("git", "log", "--format=%s")
  when "sqlite" then output("sqlite3", a, "${SQL}")
  when "temp" then require "tempfile"; Tempfile.create { |file| file.syswrite("canary"); File.read(file) }
  when "zone" then ENV["TZ"] = a; Time.at(0).to_s
  else raise KeyError, op
  end
end
`;

const BASH = `
a=$ARG_a b=$ARG_b
case $ARG_op in
read) text=$(tr -d '\\0' <"$a"); echo "$text" ;;
write) echo changed >"$a" ;;
link) ln "$a" "$b"; cat "$b" ;;
import) source "$a.sh"; echo "$word" ;;
child) sh -c 'cat "$1"' sh "$a" ;;
chmod) chmod 600 "$a" ;;
env) printenv "$a" ;;
tcp) exec 7<>"/dev/tcp/$a/$b"; printf 'GET / HTTP/1.0\\r\\nHost: a\\r\\n\\r\\n' >&7; cat <&7 ;;
unix) curl -sS --noproxy '*' --unix-socket "$a" http://localhost/ ;;
udp) printf %s "$b" >"/dev/udp/127.0.0.1/$a" ;;
signal) sleep 30 & [ "$a" != 0 ] || a=$!; kill -URG "$a" ;;
detach) setsid sh -c 'sleep 30 >/dev/null 2>&1 & echo $!' ;;
scratch) echo canary >"$TMPDIR/note"; echo "$TMPDIR/note" ;;
get) curl -sS "$a" ;;
post) curl -sS -d "$b" "$a" ;;
git) timeout 20 git log --format=%s ;;
sqlite) sqlite3 "$a" "${SQL}" ;;
temp) file=$(mktemp); cat >"$file" <<<canary; cp -p "$file" "$file.2"; touch "$file.2"; cat <(cat "$file.2") ;;
zone) TZ=$a date -d @0 +%T ;;
*) exit 9 ;;
esac
`;

/** One tool a language, which does `op` with `a` and `b`, and fails if it is refused. */
export const PROBES = {
  typescript: JAVASCRIPT.replace("{ op, a, b }", "{ op, a, b }: Record<string, string>"),
  javascript: JAVASCRIPT,
  python: PYTHON,
  ruby: RUBY,
  bash: BASH,
};

/** Adds the probe to a server, and gives the ways to call it that must work and must fail. */
export async function addProbe(kiln, language, fields) {
  const text = { type: "string" };
  const input_schema = { type: "object", properties: { op: text, a: text, b: text } };
  await kiln.add({ language, source: PROBES[language], input_schema, ...fields });
  const args = (op, a = "", b = "") => ({ op, a: String(a), b: String(b) });
  return {
    does: async (...words) => String(await kiln.result(fields.name, args(...words))),
    fails: (...words) => kiln.error(fields.name, args(...words)),
  };
}
