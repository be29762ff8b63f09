import { expect, test } from "vitest";
import { Crashes } from "./crashes";

function restartsAfter(minutes: number[]): boolean[] {
  const crashes = new Crashes();
  return minutes.map((minute) => crashes.allowRestart(minute * 60_000));
}

test("the fourth crash within three minutes is the last", () => {
  expect(restartsAfter([0, 1, 2, 2.9])).toEqual([true, true, true, false]);
});

test("crashes that are far apart never add up", () => {
  expect(restartsAfter([0, 2, 4, 6, 8, 10])).not.toContain(false);
});
