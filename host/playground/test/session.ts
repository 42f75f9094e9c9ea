// Starts `remold playground` on a free loopback port, and a headless Chromium to visit it.
//
// REMOLD names the program, by default the debug build. CHROMIUM names the browser, by default the one on PATH.

import { execFileSync, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export async function start() {
  const program = process.env.REMOLD ?? "../../target/debug/remold";
  const server = spawn(program, ["playground", "--listen", "127.0.0.1:0"], { stdio: ["ignore", "inherit", "pipe"] });
  process.once("exit", () => server.kill());
  const origin = await new Promise<string>((resolve, reject) => {
    server.once("error", reject).once("exit", (status) => reject(new Error(`remold exited with ${status}`)));
    createInterface(server.stderr).on("line", (line) => {
      const address = /127\.0\.0\.1:\d+/.exec(line);
      if (address) resolve(`http://${address[0]}`);
    });
  });
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  const stop = async () => {
    await browser.close();
    server.kill();
  };
  return { origin, browser, stop };
}
