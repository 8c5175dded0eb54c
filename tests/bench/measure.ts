export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export function quantile(samples, fraction = 0.5) {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * fraction) - 1];
}

/**
 * Takes a sample from each subject in turn, so that all meet the same machine. A subject returns
 * its own time in milliseconds. The first round is a warm-up.
 */
export async function interleaved(rounds, subjects) {
  const samples = Object.fromEntries(Object.keys(subjects).map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, sample] of Object.entries(subjects)) {
      const ms = await sample();
      if (round > 0) samples[name].push(ms);
    }
  }
  return samples;
}

export async function medians(rounds, subjects) {
  const samples = Object.entries(await interleaved(rounds, subjects));
  return Object.fromEntries(samples.map(([name, times]) => [name, quantile(times)]));
}

/** One subject for each name. */
export function each(names, subject, prefix = "") {
  return Object.fromEntries(names.map((name) => [prefix + name, () => subject(name)]));
}

export const figure = (value) => String(Number(value.toPrecision(value < 100 ? 2 : 3)));
export const ms = (value) => `${figure(value)} ms`;
export const ratio = (value, base) => `${figure(value / base)}×`;

export function table(title, header, rows) {
  const lines = [header, header.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`);
  console.log(`\n### ${title}\n\n${lines.join("\n")}`);
}

/** Times one call after a pause, which is how an agent calls. */
export async function paced(server, name) {
  await pause(100);
  return await timed(() => server.square(name));
}
