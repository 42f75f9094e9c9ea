// Saves a picture of the opening page: screenshot.ts FILE [dark]

import { start } from "./session.ts";

const [path, scheme] = process.argv.slice(2);
const { origin, browser, stop } = await start();
const page = await browser.newPage({
  viewport: { width: 1360, height: 800 },
  deviceScaleFactor: 1.5,
  colorScheme: scheme === "dark" ? "dark" : "light",
});
await page.goto(origin);
await page.hover("#spec .cm-lintRange-info:has-text('&2')");
await page.waitForSelector("#spec .cm-tooltip");
await page.screenshot({ path });
await stop();
