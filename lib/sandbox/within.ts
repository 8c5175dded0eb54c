/** Whether a path is this file or folder, or lies beneath it. Both are resolved POSIX paths. */
export function isWithin(path: string, scope: string): boolean {
  return path === scope || path.startsWith(scope.endsWith("/") ? scope : `${scope}/`);
}
