import type { Runner } from "./runner.ts";

interface LanguageRow {
  extensions: string[];
  /** Set if tools run in an interpreter of the user's. The flag `--LANGUAGE PATH` then chooses it. */
  interpreter?: { title: string; programs: string[] };
  /** A runner is loaded on first use, so that a server pays only for the languages that it runs. */
  load(): Promise<Runner>;
}

/** To add a language, add a row here and a folder beside this file. */
const TABLE = {
  python: {
    extensions: [".py"],
    interpreter: { title: "Python", programs: ["python3", "python"] },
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
    interpreter: { title: "Bash", programs: ["bash"] },
    load: async () => (await import("./bash/runner.ts")).bash,
  },
  ruby: {
    extensions: [".rb"],
    interpreter: { title: "Ruby", programs: ["ruby"] },
    load: async () => (await import("./ruby/runner.ts")).ruby,
  },
} satisfies Record<string, LanguageRow>;

export type Language = keyof typeof TABLE;

export const LANGUAGES = Object.keys(TABLE) as Language[];

/** A language whose interpreter the user provides. */
export type InterpretedLanguage = {
  [Name in Language]: typeof TABLE[Name] extends { interpreter: object } ? Name : never;
}[Language];

export const INTERPRETERS = LANGUAGES.flatMap((language) => {
  const { interpreter }: LanguageRow = TABLE[language];
  return interpreter ? [{ language: language as InterpretedLanguage, ...interpreter }] : [];
});

const loaded = new Map<Language, Promise<Runner>>();

export function runnerFor(language: Language): Promise<Runner> {
  // A dynamic import takes a turn of the event loop each time, which a run would notice.
  return loaded.getOrInsertComputed(language, () => TABLE[language].load());
}

export function extensionsOf(language: Language): string[] {
  return TABLE[language].extensions;
}

/** The language of a file, by its name. */
export function languageOf(path: string): Language | undefined {
  const name = path.toLowerCase();
  return LANGUAGES.find((language) => extensionsOf(language).some((end) => name.endsWith(end)));
}
