import type { Builtins } from "../modules/builtins.ts";

/**
 * Leaves the network interfaces out of `process.report`, since a tool may not ask for them.
 * Packages read that report to choose between their builds for glibc and musl.
 */
export function reportWithoutNetwork(process: object, builtins: Builtins): void {
  const { report } = process as NodeJS.Process;
  const { getReport } = report;
  report.getReport = (error) => {
    const os = builtins.load<{ networkInterfaces(): object }>("os");
    const { networkInterfaces } = os;
    os.networkInterfaces = () => ({});
    try {
      return getReport(error);
    } finally {
      os.networkInterfaces = networkInterfaces;
    }
  };
}
