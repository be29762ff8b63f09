/** Chromium for the tests that need a browser. */
import { chromium, type Browser } from "playwright-core";
import { findChromium } from "../../scripts/lib/tools";
import { skipWithout } from "./skip";

/** For `describe.skipIf`: true when there is no Chromium to run `suite` in. */
export function skipWithoutChromium(suite: string): boolean {
  return skipWithout(findChromium(), "Chromium (on PATH, or FLAMELINE_CHROMIUM)", suite);
}

/** A headless browser that can reach loopback only. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath: findChromium(),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    timeout: 300_000,
  });
}
