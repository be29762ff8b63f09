import { posix, win32 } from "node:path";
import { expect, test } from "vitest";
import { daemonProgram, versionOf } from "./program";

const UNIX = { extension: "/ext", folder: "/shop", home: "/Users/dev", path: posix };
const WINDOWS = { extension: "c:\\ext", folder: "d:\\my shop", home: "C:\\Users\\dev", path: win32 };

test.each([
  ["", "/ext/bin/flameline"],
  ["  ", "/ext/bin/flameline"],
  ["flameline", "flameline"],
  ["/usr/bin/flameline ", "/usr/bin/flameline"],
  ["~/.cargo/bin/flameline", "/Users/dev/.cargo/bin/flameline"],
  ["./flameline", "/shop/flameline"],
  ["tools/~flameline", "/shop/tools/~flameline"],
  ["${workspaceFolder}/target/debug/flameline", "/shop/target/debug/flameline"],
])("on Linux and macOS, %j is %s", (configured, program) => {
  expect(daemonProgram({ ...UNIX, configured })).toBe(program);
});

test.each([
  ["", "c:\\ext\\bin\\flameline.exe"],
  ["flameline.exe", "flameline.exe"],
  ['"C:\\Program Files\\flameline.exe"', "C:\\Program Files\\flameline.exe"],
  ["~\\.cargo\\bin\\flameline.exe", "C:\\Users\\dev\\.cargo\\bin\\flameline.exe"],
  ["target/debug/flameline.exe", "d:\\my shop\\target\\debug\\flameline.exe"],
])("on Windows, %j is %s", (configured, program) => {
  expect(daemonProgram({ ...WINDOWS, configured })).toBe(program);
});

test("a program that is missing, or is not Flameline, is named with the cause", async () => {
  await expect(versionOf("no-such-flameline")).rejects.toThrow("no-such-flameline does not exist.");
  await expect(versionOf(process.execPath)).rejects.toThrow("is not a flameline program.");
});
