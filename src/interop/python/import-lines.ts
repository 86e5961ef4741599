import { outlineLines, section } from "../outline";
import type { ImportReceipt } from "./import";

export function importLines({ imported, warnings, message }: ImportReceipt): string[] {
  const lines = [
    ...imported.flatMap((goal) => [
      "",
      ...outlineLines(goal, goal.aliases),
      ...section("Different here", goal.differences),
      ...section("Not carried over", goal.not_carried),
    ]),
    ...section("Warnings", warnings),
    "",
    message,
  ];
  return lines.slice(1);
}
