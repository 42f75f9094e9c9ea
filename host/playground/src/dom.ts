// Every node is made here, and a string only ever becomes a text node.

export type Child = Node | string;

export function element(tag: keyof HTMLElementTagNameMap, className: string, ...children: Child[]): HTMLElement {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** Sets what stands between backticks as code. */
export function prose(text: string): HTMLElement {
  const parts = text.split(/(?<!`)`([^`]+)`(?!`)/);
  return element("span", "grow", ...parts.map((part, index) => (index % 2 ? element("code", "", part) : part)));
}

export function find<T extends HTMLElement = HTMLElement>(selector: string): T {
  const node = document.querySelector<T>(selector);
  if (!node) throw new Error(`the page has no ${selector}`);
  return node;
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

/** Shows a panel, and hides the others of its tab list. */
export function showPanel(id: string): void {
  const chosen = find(`[aria-controls="${id}"]`);
  for (const tab of chosen.parentElement?.children ?? []) {
    tab.ariaSelected = String(tab === chosen);
    find(`#${tab.getAttribute("aria-controls")}`).hidden = tab !== chosen;
  }
}
