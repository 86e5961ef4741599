import type { Page } from "playwright-core";

/** Finds the parts of the workbench. A string matches any part of the text, as in Playwright. */
export function views(page: Page) {
  return {
    /** Shows a view container. Unlike a click on its icon, it never hides one. */
    async openActivity(title: string) {
      const icon = page.locator(`a.action-label[aria-label^=${JSON.stringify(title)}]`);
      const item = page.locator(".activitybar .action-item").filter({ has: icon });
      if ((await item.getAttribute("aria-expanded")) !== "true") await item.click();
    },

    treeRow: (text: string | RegExp) =>
      page.locator(".part.sidebar").getByRole("treeitem").filter({ hasText: text }),

    /** The visible webview's content. */
    webview: () => page.frameLocator("iframe.webview.ready:visible").frameLocator("#active-frame"),

    /** The active terminal's visible rows. Poll it. */
    async terminalText() {
      const rows = page.locator(".terminal-wrapper.active .xterm-rows > div");
      const lines = await rows.allTextContents();
      return lines
        .map((line) => line.replaceAll("\u00a0", " ").trimEnd())
        .join("\n")
        .trimEnd();
    },

    notification: (text: string | RegExp) =>
      page.locator(".notification-toast").filter({ hasText: text }),

    dialog: () => page.locator(".monaco-dialog-box"),

    /** Takes the whole id: "loopx.loopx.quota". */
    statusItem: (id: string) => page.locator(`.statusbar-item[id=${JSON.stringify(id)}]`),
  };
}
