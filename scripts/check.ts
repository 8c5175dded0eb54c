// Runs every formatter, linter and type checker: deno task check
import { inCheckout } from "./checkout.ts";

const ROOT = inCheckout();

/** Lists the files that Git tracks or would add, so that a new file is checked too. */
function filesMatching(...patterns: string[]): string[] {
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...patterns];
  const { stdout } = new Deno.Command("git", { args, cwd: ROOT, stderr: "inherit" }).outputSync();
  return new TextDecoder().decode(stdout).split("\0").filter(Boolean);
}

/**
 * Type checks skip the tests, which are untyped, and the examples, whose imports exist only inside
 * a tool.
 */
const SOURCE = [":!tests/", ":!examples/"];

const deno = Deno.execPath();
const python = filesMatching("*.py");
const CHECKS: Record<string, string[]> = {
  "deno fmt": [deno, "fmt", "--check"],
  "deno lint": [deno, "lint"],
  "deno check": [deno, "check", "--frozen", ...filesMatching("*.ts", ...SOURCE)],
  "ruff format": ["ruff", "format", "--check", ...python],
  "ruff check": ["ruff", "check", ...python],
  "mypy": ["mypy", "--config-file", "runners/python/mypy.ini", ...filesMatching("*.py", ...SOURCE)],
  "shellcheck": ["shellcheck", ...filesMatching("*.sh", "*.bash", ".ci/run")],
  "rubocop": ["rubocop", ...filesMatching("*.rb")],
  "actionlint": ["actionlint", ...filesMatching(".github/workflows/*.yml")],
};

function passes([command, ...args]: string[]): boolean | "missing" {
  try {
    const options = { args, cwd: ROOT, stdout: "inherit", stderr: "inherit" } as const;
    return new Deno.Command(command, options).outputSync().success;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return "missing";
    throw error;
  }
}

const verdicts = Object.entries(CHECKS).map(([name, command]) => {
  const outcome = passes(command);
  // As with the tests, a missing program fails in CI and is skipped elsewhere.
  const failed = outcome === "missing" ? Boolean(Deno.env.get("CI")) : !outcome;
  if (failed) Deno.exitCode = 1;
  const label = failed ? "FAILED" : outcome === "missing" ? "skipped" : "ok";
  return `${label.padEnd(8)} ${name}${outcome === "missing" ? " (not installed)" : ""}`;
});
console.log(`\n${verdicts.join("\n")}`);
