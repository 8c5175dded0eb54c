import { compareWithNode } from "./compare.ts";
import { programs, typedPrograms } from "./programs.ts";

compareWithNode("typescript", "tool.ts", { ...programs, ...typedPrograms });
