/** Resolves when the process is asked to end. A second request ends it at once. */
export function stopRequested(): Promise<void> {
  const signals: Deno.Signal[] = Deno.build.os === "windows"
    ? ["SIGINT", "SIGBREAK"]
    : ["SIGINT", "SIGTERM", "SIGHUP"];
  let asked = false;
  return new Promise((resolve) => {
    const onSignal = (): void => {
      if (asked) Deno.exit(1);
      asked = true;
      resolve();
    };
    for (const signal of signals) Deno.addSignalListener(signal, onSignal);
  });
}
