export { importRule } from "./import";
export { importLines } from "./import-lines";
export { labelOf, PythonView, readOnlyBoard } from "./live";
export { PythonReader } from "./reader";
