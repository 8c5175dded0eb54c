import type { Runner } from "./runner.ts";

/** A runner is loaded on first use, so that a server pays only for the languages that it runs. */
const TABLE = {
  python: {
    extensions: [".py"],
    load: async () => (await import("./python/runner.ts")).python,
  },
  typescript: {
    extensions: [".ts", ".mts", ".cts"],
    load: async () => (await import("./javascript/runner.ts")).typescript,
  },
  javascript: {
    extensions: [".js", ".mjs", ".cjs"],
    load: async () => (await import("./javascript/runner.ts")).javascript,
  },
  bash: {
    extensions: [".sh", ".bash"],
    load: async () => (await import("./bash/runner.ts")).bash,
  },
  ruby: {
    extensions: [".rb"],
    load: async () => (await import("./ruby/runner.ts")).ruby,
  },
} satisfies Record<string, { extensions: string[]; load(): Promise<Runner> }>;

export type Language = keyof typeof TABLE;

export const LANGUAGES = Object.keys(TABLE) as Language[];

export function runnerFor(language: Language): Promise<Runner> {
  return TABLE[language].load();
}

export function extensionsOf(language: Language): string[] {
  return TABLE[language].extensions;
}

/** The language of a file, by its name. */
export function languageOf(path: string): Language | undefined {
  const name = path.toLowerCase();
  return LANGUAGES.find((language) => extensionsOf(language).some((end) => name.endsWith(end)));
}
