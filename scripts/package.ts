/** `npm run package [-- --target PLATFORM] [--binary FILE]`: writes dist/flameline-<platform>.vsix. */
import { parseArgs } from "node:util";
import { buildRelease } from "./lib/cargo";
import { hostPlatform, rustTarget } from "./lib/platforms";
import { main } from "./lib/run";
import { writeVsix } from "./lib/vsix";

await main(async () => {
  const options = {
    target: { type: "string", default: hostPlatform() },
    binary: { type: "string" },
  } as const;
  const { target, binary } = parseArgs({ options }).values;
  rustTarget(target);
  await writeVsix(binary ?? (await buildRelease(target)), target);
});
