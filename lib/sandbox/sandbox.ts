import type { Interceptor } from "../network/interception/interceptor.ts";

/** What a process tree may do. Paths are absolute, and have their symlinks resolved. */
export interface Policy {
  /** The tool's scopes. Credential files in a folder are left out, unless a scope names them. */
  read: string[];
  /** These can be read too, and need not exist. Protected paths in them are left out. */
  write: string[];
  /** The write scopes that were declared with a final slash, and so are known to be folders. */
  writeFolders?: string[];
  /** Programs, or folders of them, that may be started. These can be read too. */
  run: string[];
  /** The system's standard programs may be started too. */
  standardPrograms: boolean;
  /** `host`, `host:port`, `*.domain` or `*`. */
  net: string[];
  /** The granted programs may start the standard ones, as a compiler starts its linker. */
  helpers?: boolean;
  /** The Unix sockets, other than its own, to which it may connect. */
  sockets?: string[];
  /** It may listen on the loopback, and connect to its own listeners. */
  listen?: boolean;
  /** A private folder that, unlike the scratch folder, outlasts the tree. */
  cache?: string;
  memoryMb: number;
  processes: number;
}

/** The paths that no write scope covers. Protected names, such as `.git`, need no listing. */
export interface Protection {
  paths: string[];
  /** What lies directly in one of these is protected. */
  programFolders: string[];
  catalog: string;
  /** Git's settings name paths relative to this. */
  home: string;
}

/** Keeps what a tool's changes would destroy. */
export interface ChangeRecorder {
  /** The sandbox gives a way to list the files that the tool can write without being seen. */
  attach(listOpenFiles: () => Set<string>): void;
  /** The change is refused if this fails. `losesContent` is false if the file's bytes survive. */
  beforeChange(path: string, effect: { losesContent: boolean }): Promise<void>;
}

/** What the caller of a tool should know about the call's files, other than what changed. */
export interface FileReport {
  /** The protected names that it made in new folders. */
  unpacked: string[];
  /** The hooks and settings that were turned off in the repositories that it made. */
  disabled: string[];
  /** The temporary files beside a granted file that it never renamed into place. */
  discarded: string[];
  /** The credential files that its listings left out. */
  unlisted: Set<string>;
}

export interface CallBoundaries {
  beginCall(): Promise<void>;
  /** This may be called after the tree has ended. Only a supervisor has anything to report. */
  endCall(): Promise<FileReport | undefined>;
}

/**
 * A process to start. It finds descriptor 0 at end of file, 1 and 2 open for output, and 3 a
 * two-way channel to the server.
 */
export interface Launch {
  command: string;
  args: string[];
  /** The whole environment, to which the sandbox adds its proxy and certificate settings. */
  env: Record<string, string>;
  cwd: string;
  /**
   * A folder from `makeScratch`. It is removed when the tree ends, even if the server was killed.
   */
  scratch: string;
  policy: Policy;
  /** It can also read these, such as its interpreter's files, and the system's libraries. */
  runtimeFiles?: string[];
  /** It can read these, and start any program in them. */
  programFolders?: string[];
  /** This is asked before each change, because the user may start to watch a file at any time. */
  protection?(): Protection;
  recorder?: ChangeRecorder;
  /** Its processes, and the files that they have open, last from one call to the next. */
  keepAlive?: boolean;
  /** Resolved paths that stay closed even if they lie in a system folder that every tool reads. */
  closed?: string[];
  /** It loads its libraries for each call, and has no granted program or package to serve. */
  loadsForEachCall?: boolean;
  /** Access is not confined. The tree is still ended with the server, and memory is capped. */
  unsandboxed: boolean;
  /** It takes over the connections to the hosts that the tool's secrets are bound to. */
  interceptor?: Interceptor;
  /** Descriptors 1 and 2 are one stream, delivered as `stdout`. */
  mergeOutput: boolean;
}

/** Something that was refused, as the permission that would allow it. */
export interface Refusal {
  permission: "read" | "write" | "net" | "env" | "run" | "tools" | "listen";
  value: string;
}

/** Receives what a tree sends. The listener may keep the chunks. */
export interface Listener {
  channel(chunk: Uint8Array): void;
  stdout(chunk: Uint8Array): void;
  stderr(chunk: Uint8Array): void;
  refused(refusal: Refusal): void;
}

export interface Exit {
  code?: number;
  signal?: string;
  /** The sandbox ended the tree for exceeding this limit. */
  limit?: "memory" | "processes" | "scratch" | "cache";
}

export interface ProcessTree extends CallBoundaries {
  readonly pid: number;
  /** Writes to the channel, in order. Does nothing once the tree has ended. */
  send(data: Uint8Array): void;
  /** A call is running, so resources need watching. An idle tree is sampled ever more rarely. */
  setBusy(busy: boolean): void;
  /**
   * Ends every process but the first and `keep`, and delivers what they wrote, so that none of it
   * is taken for the next call's. It costs next to nothing when there is none.
   */
  sweep(keep: number): Promise<void>;
  /** Ends the whole tree. */
  kill(): void;
  /**
   * Resolves when the first process has ended, the rest have been ended after it, all their output
   * has been delivered, and the scratch folder is gone. It never rejects.
   */
  readonly ended: Promise<Exit>;
}

export interface SandboxStatus {
  /** The kernel confines tools here, and has shown it. */
  enforced: boolean;
  /** What is in force, or why nothing is. */
  detail: string;
}
