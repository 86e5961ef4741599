import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ifExists } from "./files";

export interface RemoteAddress {
  /** As it is written in git's configuration, with any quotes. */
  readonly url: string;
  readonly isForPushOnly: boolean;
}

/** Those of a repository's remotes and submodules. Reading the file saves starting git. */
export function remoteAddressesIn(gitFolder: string): RemoteAddress[] {
  const config = ifExists(() => readFileSync(join(gitFolder, "config"), "utf8")) ?? "";
  return [...config.matchAll(/^\s*(push)?url[ \t]*=[ \t]*(\S.*?)\s*$/gim)].map(
    ([, push, url = ""]) => ({ url, isForPushOnly: push !== undefined }),
  );
}

/** False for a path, and for a server on this machine such as a test starts. */
export function isOnAnotherMachine(url: string): boolean {
  const host = /^(?:\w[\w+.-]*:\/\/(?:[^/]*@)?(\[.*?\]|[^/:]*)|(?:[^/@]*@)?([^/\\:]{2,}):)/.exec(
    url,
  );
  return !/^(localhost|127\.[\d.]+|\[::1\]|)$/.test(host?.[1] ?? host?.[2] ?? "");
}
