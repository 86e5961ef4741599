import type { Page } from "playwright-core";
import { vi } from "vitest";

const patience = { timeout: 30_000, interval: 50 };

/** Drives the command palette, pickers and input boxes. */
export function quickInput(page: Page) {
  const widget = page.locator(".quick-input-widget");
  const input = widget.locator(".quick-input-box input");
  const row = (label: string | RegExp) =>
    widget.locator(".monaco-list-row .label-name").filter({ hasText: label, visible: true });

  /** Runs a command by its whole title, category included: "LoopX: Open Board". */
  async function runCommand(title: string) {
    // An open palette does not list commands that become available later, and a webview that
    // finishes loading closes it by taking the focus, so reopen it.
    await vi.waitFor(async () => {
      if (await widget.isVisible()) await page.keyboard.press("Escape");
      // F1 in a terminal raises a notification about keybindings.
      await page.evaluate(`document.querySelector(".xterm :focus")?.blur()`);
      await page.keyboard.press("F1");
      await input.fill(`>${title}`, { timeout: 3_000 });
      await row(exactly(title)).first().click({ timeout: 3_000 });
    }, patience);
  }

  /** Clicks the one item whose label contains this text. */
  async function pick(label: string | RegExp) {
    await row(label).waitFor();
    await answer(() => row(label).click());
  }

  /** Replaces the input's text and presses Enter. */
  async function type(text: string) {
    await input.fill(text);
    await answer(() => input.press("Enter"));
  }

  /** Takes a theme's label: "Light Modern", "Dark Modern" or "Dark High Contrast". */
  async function setTheme(name: string) {
    const themeClasses = () => page.locator(".monaco-workbench").getAttribute("class");
    const before = await themeClasses();
    await runCommand("Preferences: Color Theme");
    await widget.locator('input[placeholder^="Select Color Theme"]').waitFor();
    const current = await widget.locator(".monaco-list-row.focused .label-name").innerText();
    await input.fill(name);
    await pick(exactly(name));
    if (current === name) return;
    await vi.waitUntil(async () => (await themeClasses()) !== before, patience);
  }

  /** Waits for the prompt to react, so that the next answer cannot land in this one. */
  async function answer(submit: () => Promise<void>) {
    const before = await appearance();
    await submit();
    const refusal = widget.locator(".monaco-inputbox.error");
    await vi.waitUntil(
      async () => (await appearance()) !== before || (await refusal.isVisible()),
      patience,
    );
  }

  async function appearance() {
    if (!(await widget.isVisible())) return "closed";
    const parts = [widget.innerText(), input.inputValue(), input.getAttribute("placeholder")];
    return JSON.stringify(await Promise.all(parts));
  }

  return { runCommand, pick, type, setTheme };
}

function exactly(text: string) {
  return new RegExp(`^\\s*${text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")}\\s*$`);
}
