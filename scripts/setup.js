// Installs the npm packages unless they are there already. It is JavaScript because it runs before tsx exists.
import { spawnSync } from "node:child_process";
import process from "node:process";

if (spawnSync("npm ls --include=dev", { shell: true, stdio: "ignore" }).status !== 0) {
  process.stderr.write("Installing the npm packages…\n");
  const { status } = spawnSync("npm ci --include=dev --loglevel=error", { shell: true, stdio: "inherit" });
  process.exit(status ?? 1);
}
