import { rmSync } from "node:fs";
import { useRepository } from "./support";

export const FILES = {
  ".gitignore": "*.sqlite\ndata/\ndist/\nnode_modules/\n*.log\n.env\n",
  "mine.js": "export const a = 1;\n",
  "app.js": "start();\n",
  "gone.js": "old();\n",
};
export const DRAFT = "export const a = 1;\nexport function draft(rows) { return rows.length; }\n";

export async function useOwnersWork(setting = {}) {
  const project = await useRepository({ files: FILES, ...setting });
  project.write("mine.js", DRAFT);
  project.write("notes.md", "Ideas for the talk\n");
  project.write("dev.sqlite", Buffer.from([0, 1, 2, 3]), 0o600);
  project.write("data/labels.csv", "cat,dog\n");
  project.write("dist/old.js", "built\n");
  project.write("run.log", "started\n");
  rmSync(project.path("gone.js"));
  return project;
}
