import { prepareProject, shell } from "../../long/jobs/run_job.ts";
import { CARGO_TEST, GO_TEST } from "../../long/jobs/table/builds.ts";
import { open } from "../../support/kiln.ts";
import { medians, ms, ratio, table, timed } from "../measure.ts";

/** A test of net/http would spend most of this section's time in filling the cache. */
const PLAIN_GO_TEST = {
  ...GO_TEST,
  files: {
    ...GO_TEST.files,
    "shop_test.go": 'package shop\nimport "testing"\nfunc TestA(*testing.T) {}',
  },
};

export default async function toolchains({ rounds }) {
  const rows = [];
  for (const job of [PLAIN_GO_TEST, CARGO_TEST]) {
    using space = await prepareProject(job);
    // Each side has a project of its own, so that neither makes the other build again.
    using own = await prepareProject(job);
    await using kiln = open(space);
    await kiln.grant({ name: "job", language: "bash", timeout_ms: 240_000, ...job.tool });
    const subjects = {
      tool: () => timed(() => kiln.result("job")),
      shell: () => timed(() => shell(job.tool.source, own.project)),
    };
    const times = await medians(rounds(7), subjects);
    rows.push([job.tool.source, ms(times.tool), ms(times.shell), ratio(times.tool, times.shell)]);
  }
  table("Test runs with a warm cache", ["Command", "Confined", "In a shell", "Ratio"], rows);
}
