import { isAbsolute } from "node:path";
import { isOnAnotherMachine, remoteAddressesIn } from "../../machine/git-remotes";

/** Git runs this program for an address that starts with `loopx::`, and it denies the push. */
export const PUSH_HELPER = "git-remote-loopx";

/**
 * Git's configuration that sends each push to one of the project's remotes to that helper. So it also
 * stops a git that no stand-in is ahead of, as in a hook, and one that runs in another clone.
 */
export function pushBlock(gitFolder: string): string {
  // A relative path means something else in every repository, such as those that tests make.
  const addresses = remoteAddressesIn(gitFolder).filter(({ url }) => !url.startsWith("."));
  const fetched = addresses.filter(({ isForPushOnly }) => !isForPushOnly);
  const lines = addresses.flatMap(({ url, isForPushOnly }) => {
    const isRemote = isOnAnotherMachine(url);
    const start = isRemote ? url.replace(/\.git\/?$/, "") : url;
    // For a `pushurl` git heeds only `insteadOf`, which would also stop fetching from that address.
    const isSeparate = isForPushOnly && !fetched.some((each) => each.url.startsWith(url));
    if (!isRemote && !isAbsolute(url) && !url.includes("://") && !url.startsWith('"')) return [];
    return [`pushInsteadOf = ${start}`, ...(isSeparate ? [`insteadOf = ${url}`] : [])];
  });
  return ['[url "loopx::"]', ...lines, ""].join("\n");
}
