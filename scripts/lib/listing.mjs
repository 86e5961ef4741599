// What the stores and the editor show of the extension: its manifest and its two pages.

const IMAGE = /^!\[[^\]]*\]\((?!https:)[^)]*\)\n+/gm;
const LINK = /\[([^\]]*)\]\((?!https:|#)([^)#]*)[^)]*\)/g;

/** With no repository to point at, a relative image is left out and a link becomes its text. */
export function withoutRelativeLinks(markdown) {
  return markdown.replace(IMAGE, "").replace(LINK, "$1");
}

/** vsce points relative links and images only at these two hosts. GitLab's groups can nest. */
export function isRepositoryAddress(url) {
  return /^https:\/\/(github\.com(\/[\w.-]+){2}|gitlab\.com(\/\w[\w.-]*){2,})\/?$/.test(url);
}

export function withRepository(manifest, url) {
  const home = url.replace(/(\.git)?\/?$/, "");
  const repository = { type: "git", url: `${home}.git` };
  return { ...manifest, repository, homepage: home, bugs: { url: `${home}/issues` } };
}
