/** `npm run package [-- --target PLATFORM] [--binary FILE] [--public-url URL]`: writes a platform's release into dist/. */
import path from "node:path";
import { parseArgs } from "node:util";
import { buildRelease } from "./lib/cargo";
import { ROOT } from "./lib/paths";
import { hostPlatform, rustTarget } from "./lib/platforms";
import { writeRelease } from "./lib/release";
import { main } from "./lib/run";

await main(async () => {
  const options = {
    target: { type: "string", default: hostPlatform() },
    binary: { type: "string" },
    "public-url": { type: "string" },
  } as const;
  const { target, binary, "public-url": publicUrl } = parseArgs({ options }).values;
  rustTarget(target);
  const files = await writeRelease(
    binary ?? (await buildRelease(target)),
    target,
    path.join(ROOT, "dist"),
    publicUrl,
  );
  console.log(`\nWrote:\n${files.map((file) => `  ${path.relative(ROOT, file)}`).join("\n")}`);
});
