import type { Runner } from "./runner.ts";

/** Loaded on first use, so that a server pays only for the languages that it runs. */
const RUNNERS = {
  python: async () => (await import("./python/runner.ts")).python,
  typescript: async () => (await import("./javascript/runner.ts")).typescript,
  javascript: async () => (await import("./javascript/runner.ts")).javascript,
  bash: async () => (await import("./bash/runner.ts")).bash,
  ruby: async () => (await import("./ruby/runner.ts")).ruby,
} satisfies Record<string, () => Promise<Runner>>;

export type Language = keyof typeof RUNNERS;

export const LANGUAGES = Object.keys(RUNNERS) as Language[];

export function runnerFor(language: Language): Promise<Runner> {
  return RUNNERS[language]();
}
