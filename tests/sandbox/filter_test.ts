import assert from "node:assert/strict";
import { LINUX } from "./start.ts";

const ALLOW = 0x7fff0000;
const ARCHITECTURES = { x86_64: 0xc000003e, aarch64: 0xc00000b7 };

/** What the kernel would decide, so that the filter of another architecture can be checked too. */
function verdict(program, data) {
  let value = 0;
  for (let at = 0;; at++) {
    const [code, yes, no, operand] = program[at];
    const tests = { 0x15: value === operand, 0x25: value > operand, 0x45: (value & operand) !== 0 };
    if (code === 0x06) return operand;
    if (code === 0x20) value = data[operand / 4] ?? 0;
    else if (code === 0x54) value &= operand;
    else at += tests[code] ? yes : no;
  }
}

Deno.test("both architectures' filters decide alike", { ignore: !LINUX }, async () => {
  const { filterFor } = await import("../../lib/sandbox/linux/launch/filter.ts");
  const { callNumbers } = await import("../../lib/sandbox/linux/kernel/numbers.ts");
  const decide = (architecture, abi) => {
    const [program, numbers] = [filterFor(abi, architecture), callNumbers(architecture)];
    assert.equal(verdict(program, [numbers.read, 0x40000003]), 0x80000000, "32-bit calls");
    assert.notEqual(
      verdict(program, [0x40000000, ARCHITECTURES[architecture]]),
      ALLOW,
      "x32 calls",
    );
    return (name, args) =>
      verdict(program, [
        numbers[name],
        ARCHITECTURES[architecture],
        0,
        0,
        ...args.flatMap((low) => [low, 0]),
      ]);
  };
  const shared = Object.entries(callNumbers("aarch64")).filter(([, number]) => number >= 0);
  for (const abi of [1, 6]) {
    const [intel, arm] = Object.keys(ARCHITECTURES).map((architecture) =>
      decide(architecture, abi)
    );
    for (const [name] of shared) {
      for (const args of [[], [2, 1], [2, 2], [1, 10, 0x200]]) {
        assert.equal(arm(name, args), intel(name, args), name);
      }
    }
    assert.equal(arm("socket", [2, 1]), ALLOW);
    for (
      const name of [
        "ptrace",
        "process_vm_writev",
        "keyctl",
        "shmget",
        "mq_open",
        "bpf",
        "mount",
        "connect",
      ]
    ) {
      assert.notEqual(arm(name, []), ALLOW, name);
    }
  }
});
