import { linesWith } from "./line_client.ts";
import { product } from "./product.ts";
import BRIDGE from "./python_client.py" with { type: "text" };
import { lacks, skipsUnless } from "./runtimes.ts";

let installed;
/** Whether a test that needs this client must be skipped. In CI a missing one is a failure. */
export function lacksClient(client) {
  if (!client.startsWith("python")) return false;
  const args = ["-c", "import importlib.util as u; exit(not u.find_spec('mcp'))"];
  installed ??= !lacks("python3") && new Deno.Command("python3", { args }).outputSync().success;
  return skipsUnless(installed, "`pip install mcp`");
}

/** Connects through the official Python client. Its answer to prompts is fixed at the start. */
export function pythonLink(mode) {
  return (space, { flags, ...options }, { answer = null, onChange, onPrompt }) => {
    const job = { server: product(space, flags, options), mode, answer };
    const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" };
    const args = ["-c", BRIDGE, JSON.stringify(job)];
    const client = linesWith(new Deno.Command("python3", { args, ...pipes }).spawn());
    client.onMessage = (message) => message.method === "changed" ? onChange() : onPrompt(message);
    return {
      client,
      call: (params) => client.result("call_tool", params),
      listTools: () => client.result("list_tools", {}),
      close: client.close,
    };
  };
}
