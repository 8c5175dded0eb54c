const REPOSITORY = {
  needs: ["git"],
  files: { "a.txt": "one\n" },
  prepare: `git init -q -b main; git config user.name A; git config user.email a@example.com
    git add .; git commit -qm First`,
};

export const GIT = [{
  ...REPOSITORY,
  name: "git status, diff and blame",
  prepare: `${REPOSITORY.prepare}; echo two >> a.txt`,
  tool: { source: "git status -s; git diff; git blame a.txt", permissions: { read: ["."] } },
  expect: /M a\.txt.*\+two.*Not Committed Yet/,
}, {
  ...REPOSITORY,
  name: "git log in a linked worktree",
  prepare: `${REPOSITORY.prepare}; git worktree add -q ../linked`,
  project: "../linked",
  tool: { source: "git log --format=%s", permissions: { read: ["."], run: ["git"] } },
  expect: /First/,
}, {
  ...REPOSITORY,
  name: "git commit",
  tool: {
    source: "echo two >> a.txt; git commit -qam Second; git log --format=%s",
    permissions: { write: [".", ".git"], run: ["git"] },
  },
  expect: /Second.*First/,
}, {
  ...REPOSITORY,
  name: "git worktree add",
  tool: {
    source: "git worktree add -q trees/fix && cat trees/fix/a.txt",
    permissions: { write: [".", ".git"], run: ["git"] },
  },
  expect: /one/,
}];
