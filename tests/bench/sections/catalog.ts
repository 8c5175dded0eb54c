import { scratch } from "../../support/scratch.ts";
import { each, medians, ms, paced, ratio, table } from "../measure.ts";
import { stock, toolkiln } from "../servers.ts";
import { square } from "../tools.ts";

export default async function catalog({ rounds }) {
  await using stack = new AsyncDisposableStack();
  const sizes = [1, 1000, 5000];
  const servers = {};
  for (const size of sizes) {
    const space = stack.use(scratch());
    await stock(space, [square("python")], size - 1);
    servers[size] = stack.use(await toolkiln(space, ["--trust-catalog"]));
    await servers[size].ask("tools/list");
  }
  const time = await medians(rounds(60), each(sizes, (size) => paced(servers[size], "python")));
  table(
    "A call as the catalog grows",
    ["Tools stored", "Median", "To one tool"],
    sizes.map((size) => [size, ms(time[size]), ratio(time[size], time[1])]),
  );
}
