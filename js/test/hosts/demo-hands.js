// Two ways to work the model page's editor: with a pointer, and with the keyboard alone.

import assert from "node:assert/strict";
import { button } from "./demo-site.js";

export const field = (page, label) => page.getByLabel(label, { exact: true });
export const node = (page, name) =>
  page.locator(`#diagram [role="button"][aria-label^=${JSON.stringify(`${name}, `)}]`);
const tick = (page, group, name) =>
  page.getByRole("group", { name: group, exact: true }).getByRole("checkbox", { name, exact: true });
const cells = (page, table) => page.getByRole("group", { name: table, exact: true }).getByRole("textbox");

export async function middleOf(locator) {
  await locator.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

export async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 4 });
  await page.mouse.up();
}

export const paste = (cell, text) =>
  cell.evaluate((input, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    input.focus();
    input.dispatchEvent(Object.assign(new Event("paste", { bubbles: true, cancelable: true }), { clipboardData }));
  }, text);

export const byPointer = (page) => ({
  press: (name) => button(page, name).click(),
  unfold: (title) => page.getByText(title, { exact: true }).click(),
  select: (name) => node(page, name).locator(".name").click(),
  choose: (label, text) => field(page, label).selectOption({ label: text }),
  tick: (group, name) => tick(page, group, name).click(),
  async enter(label, text) {
    await field(page, label).fill(text);
    await field(page, label).blur();
  },
  async connect(from, to) {
    await page.locator("#diagram").scrollIntoViewIfNeeded();
    await drag(
      page,
      await middleOf(node(page, from).locator(".handle")),
      await middleOf(node(page, to).locator(".body")),
    );
  },
  fill: (table, rows) => paste(cells(page, table).first(), rows.map((row) => row.join("\t")).join("\r\n")),
});

export function byKeyboard(page) {
  const { keyboard } = page;
  /** Tabs forwards or backwards until an element has the focus. */
  async function reach(locator) {
    for (let presses = 0; presses < 200; presses++) {
      const key = await locator.evaluate((goal) => {
        const isBehind = document.activeElement.compareDocumentPosition(goal) & Node.DOCUMENT_POSITION_PRECEDING;
        return goal === document.activeElement ? "" : isBehind ? "Shift+Tab" : "Tab";
      });
      if (!key) return;
      await keyboard.press(key);
    }
    assert.fail(`Tab never reaches ${locator}`);
  }
  async function use(locator, ...keys) {
    await reach(locator);
    for (const key of keys) await keyboard.press(key);
  }
  async function type(locator, text) {
    await use(locator, "Control+a");
    await keyboard.type(text);
    await keyboard.press("Tab");
  }
  const select = (name) => use(node(page, name), "Enter");
  return {
    press: (name) => use(button(page, name), "Enter"),
    unfold: (title) => use(page.getByText(title, { exact: true }), "Enter"),
    select,
    async choose(label, text) {
      await reach(field(page, label));
      const lead = await field(page, label).evaluate(
        ({ options, selectedIndex }, text) => [...options].findIndex((option) => option.text === text) - selectedIndex,
        text,
      );
      for (let k = 0; k < Math.abs(lead); k++) await keyboard.press(lead > 0 ? "ArrowDown" : "ArrowUp");
    },
    tick: (group, name) => use(tick(page, group, name), "Space"),
    enter: (label, text) => type(field(page, label), text),
    async connect(from, to) {
      await select(to);
      await use(
        page.locator("#inspector fieldset").first().getByRole("checkbox", { name: from, exact: true }),
        "Space",
      );
    },
    async fill(table, rows) {
      for (const [k, entry] of rows.flat().entries()) await type(cells(page, table).nth(k), String(entry));
    },
  };
}
