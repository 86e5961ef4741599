import * as vscode from "vscode";
import type { DiffSubject } from "../app/diffs";
import { contentOf, type Version } from "../git/diff";
import { CHECKOUT } from "../kernel/model";
import { CHECKPOINT_SCHEME, workIn } from "./comments/place";
import { sideOfDiff } from "./diff-text";
import type { Project } from "./project";
import type { Projects } from "./projects";
import { offer } from "./prompts";

/** Opens the editor's own multi-file diff. Gives the paths that it shows. */
export async function showDiff(
  project: Project,
  subject: DiffSubject,
): Promise<{ files: string[] }> {
  const { host, root } = project;
  const { diffOf } = await import("../app/diffs");
  const { repository, files, gaps } = await diffOf(host, subject);
  const work = workIn(project, subject);
  const uriOf = (
    path: string,
    version: Version | null,
    other: Version | null,
    isOld: boolean,
  ): vscode.Uri | undefined =>
    version
      ? vscode.Uri.from({
          scheme: CHECKPOINT_SCHEME,
          path: `/${repository.fromWorkspace(path)}`,
          query: JSON.stringify([root, version, other?.mode ?? null, { ...work, isOld }]),
        })
      : undefined;
  const entries = files.map(({ path, oldPath, before, after }) => [
    vscode.Uri.file(`${repository.top}/${path}`),
    uriOf(oldPath, before, after, true),
    uriOf(path, after, before, false),
  ]);
  const name = `${subject.kind} ${subject.id}`;
  const notices = [
    ...(files.length === 0 ? [`No file that git can see was changed by ${name}.`] : []),
    ...gaps,
  ];
  if (notices.length > 0) offer("info", notices.join(" "), {});
  if (files.length > 0)
    await vscode.commands.executeCommand("vscode.changes", `Changes of ${name}`, entries);
  return { files: files.map(({ path }) => repository.fromWorkspace(path)) };
}

/** Serves git's blobs as files and not as text, so that the editor handles their encodings. */
export function serveCheckpoints(projects: Projects): vscode.Disposable {
  const readFile = async (uri: vscode.Uri): Promise<Uint8Array> => {
    const [root, version, other]: [string, Version, string | null] = JSON.parse(uri.query);
    const project = projects.all.find((each) => each.root === root);
    if (!project || !vscode.workspace.isTrusted) throw vscode.FileSystemError.FileNotFound(uri);
    const repository = await project.host.trees.openWatched(CHECKOUT);
    return sideOfDiff(version, other, (blob) => contentOf(repository, blob));
  };
  const refuse = (uri: vscode.Uri): never => {
    throw vscode.FileSystemError.NoPermissions(uri);
  };
  const never = (): vscode.Disposable => new vscode.Disposable(() => {});
  const provider: vscode.FileSystemProvider = {
    readFile,
    stat: () => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0 }),
    onDidChangeFile: never,
    watch: never,
    readDirectory: refuse,
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(CHECKPOINT_SCHEME, provider, {
    isReadonly: true,
    isCaseSensitive: true,
  });
}
