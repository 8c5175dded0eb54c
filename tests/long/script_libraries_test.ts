import assert from "node:assert/strict";
import { open } from "../support/kiln.ts";
import { lacks, skipsUnless } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";

// These run the real libraries, which .ci/requirements.txt installs.
const probe = ["-c", "import click, mcp, pydantic, typer"];
const installed = await new Deno.Command("python3", { args: probe }).output()
  .then(({ success }) => success, () => false);
const ignore = skipsUnless(installed, "click, typer and mcp");

const CLICK = `import json, click
@click.group()
@click.option("--db", default="main")
@click.pass_context
def cli(context, db): context.obj = db

@cli.command()
@click.argument("names", nargs=-1)
@click.option("-n", default=1)
@click.option("-s")
@click.option("--shout/--no-shout", default=True)
@click.option("--point", nargs=2)
@click.option("--unit", type=click.Choice(["m", "cm"]), multiple=True)
@click.pass_obj
def add_all(db, **given): print(json.dumps({"command": "add-all", "db": db, **given}))
cli()`;

const TYPER = `import enum, json, typer
from typing import Annotated
app = typer.Typer()
class Size(str, enum.Enum):
    small = "s"
    large = "l"
@app.command()
def main(name: str, size: Size = Size.small, loud: bool = True, tags: list[str] = [],
         times: Annotated[int, typer.Option("--count", "-c", help="How often")] = 1,
         out: str = typer.Option(..., "-o")):
    print(json.dumps(locals()))
if __name__ == "__main__": app()`;

const FASTMCP = `import datetime
from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel, Field
mcp = MCPServer("shop")
class Order(BaseModel):
    day: datetime.date
    count: int = Field(1, ge=1)
@mcp.tool()
def total(order: Order, price: float = Field(2.5, description="Of one")):
    return [order, order.day.year, order.count * price]
if __name__ == "__main__": mcp.run()`;

Deno.test("click and typer get the values that were sent", { ignore }, async () => {
  using space = scratch();
  await using kiln = open(space);
  const rows = [
    [CLICK, {
      command: "add-all",
      db: "--n",
      names: ["-n", "b"],
      n: -2,
      s: "--help",
      shout: false,
      point: ["-x", "--y"],
      unit: ["m", "cm"],
    }],
    [TYPER, { name: "--help", size: "l", loud: false, tags: ["-a", "b"], times: 2, out: "-c" }],
  ];
  for (const [index, [source, args]] of rows.entries()) {
    await kiln.add({ name: `t${index}`, description: "A script", source });
    assert.deepEqual(await kiln.result(`t${index}`, args), args);
  }
});

Deno.test("a FastMCP tool gets its pydantic model", { ignore }, async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.add({ name: "total", description: "Sums", source: FASTMCP, entry_point: "total" });
  const order = { day: "2027-01-05", count: 2 };
  assert.deepEqual(await kiln.result("total", { order }), [order, 2027, 5]);
});

Deno.test("requires-python picks another Python", { ignore: lacks("python3.11") }, async () => {
  using space = scratch();
  await using kiln = open(space);
  const source = `# /// script
# requires-python = "<3.12"
# ///
import sys
print(list(sys.version_info[:2]))`;
  await kiln.add({ name: "version", description: "Its Python", source });
  assert.deepEqual(await kiln.result("version"), [3, 11]);
});
