// The page's main flows, in a real browser against a real server.

import assert from "node:assert/strict";
import { after, afterEach, beforeEach, test } from "node:test";
import type { Page } from "playwright-core";
import { examples } from "../examples.ts";
import type { EditorName } from "../src/api.ts";
import { LANGUAGES } from "../src/languages.ts";
import { start } from "./session.ts";

const { origin, browser, stop } = await start();
const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
context.setDefaultTimeout(15_000);
let page: Page;
/** Script errors, breaches of the content security policy, and requests to any other origin. */
let complaints: string[];

const settled = () => page.waitForSelector("main[aria-busy=false]");
const texts = (selector: string) => page.locator(selector).allTextContents();
const text = async (selector: string) => (await texts(selector)).join("\n");
const openTab = (name: string) => page.click(`[aria-controls=${name}]`);

async function visit(url: string): Promise<void> {
  await page.goto("about:blank");
  await page.goto(url);
  await settled();
}

async function write(language: string, editors: Partial<Record<EditorName, string>>): Promise<void> {
  await page.selectOption("#language", language);
  for (const [name, content] of Object.entries(editors)) {
    if (name !== "spec") await openTab(name);
    await page.focus(`#${name} .cm-content`);
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.insertText(content);
  }
  await settled();
}

async function copyLink(): Promise<string> {
  await page.click("#share");
  await page.getByText("Link copied").waitFor();
  return page.evaluate("navigator.clipboard.readText()");
}

beforeEach(async () => {
  complaints = [];
  page = await context.newPage();
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("request", (request) => request.url().startsWith(origin) || complaints.push(request.url()));
  await visit(origin);
});
afterEach(async () => {
  await page.close();
  assert.deepEqual(complaints, []);
});
after(stop);

test("every language has an example, and every example runs cleanly", async () => {
  assert.deepEqual(new Set(examples.map(({ state }) => state.language)), new Set(Object.keys(LANGUAGES)));
  for (const { title } of examples) {
    await page.selectOption("#example", { label: title });
    await settled();
    assert.equal(await text("#problems"), "", title);
    assert.notEqual(await text("#output pre"), "", title);
    assert.notEqual(await text("#steps .row"), "", title);
    assert.notEqual(await text("#ir pre"), "", title);
    assert.match(await text("#speed"), /[\d,]+ records\/s/, title);
  }
});

test("output follows typing, and keeps numbers and the order of keys", async () => {
  await write("jmespath", { spec: "a", input: '{"a": {"9": 2.50, "1": [12345678901234567890123, 1E2, {}]}}' });
  assert.equal(await text("#output"), '{"9": 2.50, "1": [12345678901234567890123, 1E2, {}]}');
  await page.focus("#spec .cm-content");
  await page.keyboard.type('."9"');
  await settled();
  assert.equal(await text("#output"), "2.50");
});

test("an error is marked in place, also after wide characters", async () => {
  await write("jmespath", { spec: "['é😀', lenght(@)]" });
  assert.equal((await texts("#spec .cm-lintRange-error")).join(""), "lenght");
  assert.match(await text("#problems"), /did you mean length/);
  await write("jmespath", { spec: "length(@)" });
  assert.deepEqual(await texts(".cm-lintRange-error"), []);
});

test("malformed input and context are marked, and good records still run", async () => {
  await write("jmespath", { spec: "a", input: '{"a": 1}\n{"😀": ?}\n{"a": 3}' });
  assert.deepEqual(await texts("#output pre"), ["1", "3"]);
  assert.equal(await text("#input .cm-lintRange-error"), "?");
  await write("jmespath", { context: '{"é": !}' });
  assert.equal(await text("#context .cm-lintRange-error"), "!");
});

test("unmatched rules and dropped writes are listed, and go when mended", async () => {
  assert.deepEqual(await texts("#rules h3"), ["Never matched", "Dropped writes", "Matched"]);
  assert.match(await text("#spec [data-matches='never matched']"), /tonage/);
  await page.click("#rules .row:has-text('tonage')");
  await page.keyboard.insertText("tonnage");
  await settled();
  assert.match(await text("#output"), /"tons": 4200/);
  assert.deepEqual(await texts("#rules h3"), ["Dropped writes", "Matched"]);
});

test("a reference outlines the key that it refers to", async () => {
  await page.hover("#spec .cm-lintRange-info:has-text('&2')");
  await page.waitForSelector("#spec .cm-tooltip");
  assert.match(await text("#spec .cm-line:has(.target)"), /^ {6}"\*"/);
  assert.ok((await texts("#references .reference")).includes("&2"));
});

test("each step shows its own output", async () => {
  await openTab("steps");
  assert.ok(await page.isVisible("#steps"));
  assert.deepEqual(
    (await texts("#steps pre")).map((output) => output.includes("Ellery")),
    [false, true],
  );
});

test("data is never markup", async () => {
  const markup = "<img src=x><b id=made>";
  const spec = JSON.stringify([{ operation: "shift", spec: { [markup]: "&", [`${markup}2`]: "b" } }]);
  await write("jolt", { spec, input: JSON.stringify({ [markup]: markup }) });
  for (const panel of ["#output", "#rules", "#steps"]) assert.ok((await text(panel)).includes(markup), panel);
  await write("jolt", { spec: JSON.stringify([{ operation: markup }]) });
  assert.ok((await text("#problems")).includes(markup));
  assert.equal(await page.locator("img[src=x], #made").count(), 0);
});

test("a link restores the state, but not a secret", async () => {
  const spec = "{{ global.a }} é😀 {{ message.b }}";
  await write("braces-text", { spec, input: '{"b": "two"}', context: '{"global": {"a": "one"}}' });
  await visit(await copyLink());
  assert.equal(await text("#output"), '"one é😀 two"');

  await write("braces-text", { context: '{"account": {"token": "made-up"}}' });
  const link = await copyLink();
  assert.match(await text("#notice"), /without the context/);
  await visit(link);
  assert.equal(await text("#spec .cm-line"), spec);
  assert.doesNotMatch(await text("#context .cm-line"), /made-up/);

  await visit(link.slice(0, -20));
  assert.match(await text("#notice"), /damaged/);
});
