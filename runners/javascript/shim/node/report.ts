/**
 * Cuts `process.report` down to what packages read in order to choose between their builds for glibc
 * and musl. The whole report lists the network interfaces, which a tool may not ask for.
 */
export function reportOnlyLibc(process: object, glibcVersionRuntime: string): void {
  const { report } = process as NodeJS.Process;
  report.getReport = () => ({ header: { glibcVersionRuntime }, sharedObjects: [] });
}
