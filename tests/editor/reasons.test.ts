/** Calls, an edit that never ran and allocations, from a real recording. */
import { execFileSync, execSync } from "node:child_process";
import { expect, test } from "vitest";
import { flamelineBinary } from "../../scripts/lib/tools";
import { describeInEditor, openWindow } from "./support/window";

const shop = (rounds: number, refund: number) => `function loadRates(region) {
  const rates = new Array(200_000).fill(region);
  return rates.reduce((sum, rate) => sum + rate, 0);
}

function priceOrders() {
  let total = 0;
  for (let i = 0; i < ${rounds}; i++) total += loadRates(i);
  return total;
}

function refund(order) {
  return order * ${refund};
}

priceOrders();
`;

describeInEditor("the reasons in the editor", () => {
  const window = openWindow(async (folder) => {
    await folder.write("shop.js", shop(60, 1));
    const git = "git -c user.name=test -c user.email=";
    execSync(`git init -qb main && git add . && ${git} commit -qm first`, { cwd: folder.root });
    await folder.write("shop.js", shop(400, 2));
    const record = "record --against main --precision 40 --budget 10m -- node shop.js".split(" ");
    execFileSync(flamelineBinary(), record, { cwd: folder.root, stdio: "ignore" });
  });

  test("a function that is only called more is not said to be slower", async () => {
    const { editor } = window;
    await editor.expectStatus("main → working tree");
    await editor.open("shop.js");
    await editor.expectHint("function loadRates", /^▲ 60 → 400 calls · /);
    // 340 more arrays of 200,000 slots, each of 8 bytes, are 519 MiB.
    await editor.expectHint("for (let i", /proven · loadRates: 60 → 400 calls · \+5[0-3]\d MiB allocated$/);
  });

  test("the edit that never ran is marked, and listed in the side bar", async () => {
    const { editor } = window;
    await editor.expectHint("return order", /^never ran$/);
    await editor.command("View: Show Flameline");
    await editor.sideBar
      .getByText("The command ran 1 of your 2 edits of code, but not “shop.js:13”.")
      .waitFor();
  });

  test("the graph shows the allocations, and the time again", async () => {
    const { editor } = window;
    await editor.command("Flameline: Show Flame Graph");
    await editor.graph.chooseInFooter("Value type", "allocated");
    await expect
      .poll(() => editor.graph.headline())
      .toMatch(/more allocated.*loadRates.* allocates [\d.]+× as much/);
    await editor.graph.chooseInFooter("Value type", "time");
    await expect.poll(() => editor.graph.headline()).toMatch(/is called 400 times instead of 60/);
  });
});
