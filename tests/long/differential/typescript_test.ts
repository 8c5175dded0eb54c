import { compareWithNode } from "./compare_with_node.ts";
import { programs, typedPrograms } from "./javascript_programs.ts";

compareWithNode("typescript", "tool.ts", { ...programs, ...typedPrograms });
