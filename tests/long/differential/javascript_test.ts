import { compareWithNode } from "./compare_with_node.ts";
import { programs } from "./javascript_programs.ts";

compareWithNode("javascript", "tool.js", programs);
