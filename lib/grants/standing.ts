/** What the `--allow-*` flags approve in advance. `true` is the flag with no list: everything. */
export interface Standing {
  read?: string[] | true;
  write?: string[] | true;
  net?: string[] | true;
  env?: string[] | true;
  run?: string[] | true;
  install?: boolean;
  unsandboxed?: boolean;
}
