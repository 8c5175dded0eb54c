import analysis from "../shim/analysis.py" with { type: "text" };
import api from "../shim/api.py" with { type: "text" };
import bytecode from "../shim/bytecode.py" with { type: "text" };
import captured from "../shim/captured.py" with { type: "text" };
import channel from "../shim/channel.py" with { type: "text" };
import child from "../shim/child.py" with { type: "text" };
import codec from "../shim/codec.py" with { type: "text" };
import docstrings from "../shim/docstrings.py" with { type: "text" };
import faults from "../shim/faults.py" with { type: "text" };
import hints from "../shim/hints.py" with { type: "text" };
import inference from "../shim/inference.py" with { type: "text" };
import layout from "../shim/layout.py" with { type: "text" };
import leftovers from "../shim/leftovers.py" with { type: "text" };
import parent from "../shim/parent.py" with { type: "text" };
import plain from "../shim/plain.py" with { type: "text" };
import pools from "../shim/pools.py" with { type: "text" };
import preload from "../shim/preload.py" with { type: "text" };
import program from "../shim/program.py" with { type: "text" };
import refusals from "../shim/refusals.py" with { type: "text" };
import signature from "../shim/signature.py" with { type: "text" };
import syntax from "../shim/syntax.py" with { type: "text" };

const MODULES = {
  analysis,
  api,
  bytecode,
  captured,
  channel,
  child,
  codec,
  docstrings,
  faults,
  hints,
  inference,
  layout,
  leftovers,
  parent,
  plain,
  pools,
  preload,
  program,
  refusals,
  signature,
  syntax,
};

/** The shim's package as source: each name, then its text, with NUL between. */
export const SOURCE_BUNDLE = [
  "_toolkiln\0",
  ...Object.entries(MODULES).map(([name, text]) => `_toolkiln.${name}\0${text}`),
].join("\0");
