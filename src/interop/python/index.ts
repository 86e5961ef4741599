export { importRule } from "./import";
export { importLines } from "./import-lines";
export { labelOf, PythonView } from "./live";
export { PythonReader } from "./reader";
