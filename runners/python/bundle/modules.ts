import bytecode from "./bytecode.py" with { type: "text" };
import argparseReader from "../inspect/command/argparse_reader.py" with { type: "text" };
import clickReader from "../inspect/command/click_reader.py" with { type: "text" };
import outline from "../inspect/command/outline.py" with { type: "text" };
import commandProgram from "../inspect/command/program.py" with { type: "text" };
import typerReader from "../inspect/command/typer_reader.py" with { type: "text" };
import classes from "../inspect/classes.py" with { type: "text" };
import docstrings from "../inspect/docstrings.py" with { type: "text" };
import errors from "../inspect/errors.py" with { type: "text" };
import hints from "../inspect/hints.py" with { type: "text" };
import inference from "../inspect/inference.py" with { type: "text" };
import inspectMain from "../inspect/main.py" with { type: "text" };
import packages from "../inspect/packages.py" with { type: "text" };
import parameters from "../inspect/parameters.py" with { type: "text" };
import signature from "../inspect/signature.py" with { type: "text" };
import api from "../shim/api.py" with { type: "text" };
import audit from "../shim/audit.py" with { type: "text" };
import calls from "../shim/calls.py" with { type: "text" };
import channel from "../shim/channel.py" with { type: "text" };
import command from "../shim/command.py" with { type: "text" };
import internals from "../shim/internals.py" with { type: "text" };
import annotated from "../shim/loading/annotated.py" with { type: "text" };
import captured from "../shim/loading/captured.py" with { type: "text" };
import ownCall from "../shim/loading/own_call.py" with { type: "text" };
import program from "../shim/loading/program.py" with { type: "text" };
import openFiles from "../shim/open_files.py" with { type: "text" };
import project from "../shim/loading/project.py" with { type: "text" };
import shimMain from "../shim/main.py" with { type: "text" };
import clock from "../shim/preload/clock.py" with { type: "text" };
import effects from "../shim/preload/effects.py" with { type: "text" };
import imports from "../shim/preload/imports.py" with { type: "text" };
import randomness from "../shim/preload/randomness.py" with { type: "text" };
import scratch from "../shim/preload/scratch.py" with { type: "text" };
import codec from "../shim/replies/codec.py" with { type: "text" };
import convert from "../shim/replies/convert.py" with { type: "text" };
import faults from "../shim/replies/faults.py" with { type: "text" };
import refusals from "../shim/replies/refusals.py" with { type: "text" };
import run from "../shim/run.py" with { type: "text" };
import shutdown from "../shim/shutdown.py" with { type: "text" };
import distributions from "../source/distributions.py" with { type: "text" };
import entryPoint from "../source/entry_point.py" with { type: "text" };
import layout from "../source/layout.py" with { type: "text" };
import syntax from "../source/syntax.py" with { type: "text" };

/** Every Python module but `boot` and `probe`, by package. */
const PACKAGES = {
  "bundle": { bytecode },
  "inspect": {
    classes,
    docstrings,
    errors,
    hints,
    inference,
    main: inspectMain,
    packages,
    parameters,
    signature,
  },
  "inspect.command": {
    argparse_reader: argparseReader,
    click_reader: clickReader,
    outline,
    program: commandProgram,
    typer_reader: typerReader,
  },
  "shim": {
    api,
    audit,
    calls,
    channel,
    command,
    internals,
    main: shimMain,
    open_files: openFiles,
    run,
    shutdown,
  },
  "shim.loading": { annotated, captured, own_call: ownCall, program, project },
  "shim.preload": { clock, effects, imports, randomness, scratch },
  "shim.replies": { codec, convert, faults, refusals },
  "source": { distributions, entry_point: entryPoint, layout, syntax },
};

/** The modules as one text, in which names and sources alternate with NUL between them. */
export const SOURCE_BUNDLE = [
  "_toolkiln\0",
  ...Object.entries(PACKAGES).flatMap(([folder, modules]) => [
    `_toolkiln.${folder}\0`,
    ...Object.entries(modules).map(([name, text]) => `_toolkiln.${folder}.${name}\0${text}`),
  ]),
].join("\0");
