import type { GitSetting } from "./config.ts";

/**
 * The paths in a Git folder that only hold data. This lists what is known to be safe, so that a
 * file which a later Git learns to run is refused. It leaves out the state of a rebase or a series
 * of cherry-picks, which can name commands, and `alternates`, which names other repositories.
 */
export const GIT_DATA_PATTERNS = [
  "objects(/(info|pack|[0-9a-f][0-9a-f]|tmp_[^/]*|maintenance\\.lock))?",
  "objects/(pack|[0-9a-f][0-9a-f]|tmp_[^/]*)/.*",
  "objects/info/(packs|commit-graph|tmp_).*",
  "(refs|logs|reftable|rr-cache|lfs/objects|lfs/tmp|lfs/cache)(/.*)?",
  "([A-Z_]*HEAD|[A-Z_]*MSG|AUTO_MERGE|MERGE_(MODE|RR|AUTOSTASH)|BISECT_[A-Z_]*)(\\.lock)?",
  "(index|sharedindex|packed-refs|shallow|gc\\.(pid|log)|info/refs)([._][^/]*)?",
  "next-index-[0-9]+\\.lock(\\.lock)?",
  "info|lfs|worktrees",
];

const GIT_DATA = new RegExp(`^(${GIT_DATA_PATTERNS.join("|")})$`, "s");

/**
 * The settings that `git init`, `git clone` and `git remote` write. None makes Git run anything.
 */
const INERT_SETTINGS = new RegExp(`^(${
  [
    "core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks)",
    "core\\.(precomposeunicode|autocrlf|eol|sparsecheckout|sparsecheckoutcone)",
    "extensions\\.(objectformat|refstorage|worktreeconfig|relativeworktrees|partialclone)",
    "remote\\.(url|pushurl|fetch|push|mirror|tagopt|promisor|partialclonefilter)",
    "branch\\.(remote|merge|rebase)",
    "submodule\\.(url|active)",
    "user\\.(name|email)",
    "index\\.sparse|lfs\\.repositoryformatversion",
  ].join("|")
})$`);

/** `path` is relative to a Git folder, with forward slashes. */
export function isGitData(path: string): boolean {
  return GIT_DATA.test(path);
}

export function isInertSetting({ section, name, value }: GitSetting): boolean {
  // A remote written as `helper::address` starts the program `git-remote-helper`.
  return INERT_SETTINGS.test(`${section}.${name}`) && !/^[\w+.-]*::|^-/.test(value);
}
