import { basename } from "node:path";

const PREFIX = "unix:";

/**
 * These services run any command for whoever connects: container engines, the desktop and system
 * buses, display servers and terminal multiplexers. An SSH or GPG agent signs as the user.
 */
const FULL_ACCESS_NAME =
  /^((docker|podman|containerd|crio|buildkitd|libvirt|snapd)\b.*|bus|system_bus_socket|wayland-\d+|S\.gpg-agent.*)$/;
const FULL_ACCESS_FOLDER =
  /\/(\.?(docker|podman|containerd|lxd|incus|libvirt|systemd|screen|keyring)|\.X11-unix|(tmux|ssh)-[^/]+)\//;

/** The path in a net scope of the form `unix:PATH`. A scope on a host has none. */
export function socketPathOf(scope: string): string | undefined {
  // "unix:8080" is a port of a host with that name.
  const isSocket = scope.startsWith(PREFIX) && !/^unix:\d*$/.test(scope);
  return isSocket ? scope.slice(PREFIX.length) : undefined;
}

export function socketScope(path: string): string {
  return PREFIX + path;
}

/** Tells whether a scope names a socket that is known to lead out of the sandbox. */
export function givesFullAccess(scope: string): boolean {
  const path = socketPathOf(scope);
  return path !== undefined &&
    (FULL_ACCESS_NAME.test(basename(path)) || FULL_ACCESS_FOLDER.test(path));
}
