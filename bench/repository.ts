/** Git repositories for `record --against`. */
import { output } from "./measure";

/** Makes a repository of the folder, with all its files in one commit. */
export async function commitAll(root: string): Promise<void> {
  const git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@localhost"];
  for (const step of ["init", "add .", "commit -m baseline"])
    await output([...git, ...step.split(" ")], root);
}
