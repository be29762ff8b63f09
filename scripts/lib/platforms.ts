/** The platforms that a .vsix can be made for, by VS Code's names. */
import { existsSync } from "node:fs";

const RUST_TARGETS: Record<string, string | undefined> = {
  "linux-x64": "x86_64-unknown-linux-gnu",
  "linux-arm64": "aarch64-unknown-linux-gnu",
  "linux-armhf": "armv7-unknown-linux-gnueabihf",
  "alpine-x64": "x86_64-unknown-linux-musl",
  "alpine-arm64": "aarch64-unknown-linux-musl",
  "darwin-x64": "x86_64-apple-darwin",
  "darwin-arm64": "aarch64-apple-darwin",
  "win32-x64": "x86_64-pc-windows-msvc",
  "win32-arm64": "aarch64-pc-windows-msvc",
};

export function hostPlatform(): string {
  const system = existsSync("/etc/alpine-release") ? "alpine" : process.platform;
  return `${system}-${process.arch === "arm" ? "armhf" : process.arch}`;
}

export function rustTarget(platform: string): string {
  const target = RUST_TARGETS[platform];
  if (target) return target;
  throw new Error(`Unknown platform "${platform}". Choose one of ${Object.keys(RUST_TARGETS).join(", ")}.`);
}

export function binaryName(platform: string): string {
  return platform.startsWith("win32") ? "flameline.exe" : "flameline";
}
