/** The user's controls over the daemon, and the changes that it must hear of. */
import * as vscode from "vscode";
import { commands, reporting } from "../notify";
import type { Feature } from "../services";
import { onSettingChanged } from "../settings";

export const daemonCommands: Feature = ({ daemon, log }) => {
  const restartIfUsed = () => {
    if (daemon.state.kind !== "idle") void reporting(() => daemon.restart());
  };
  return [
    ...commands({ restartDaemon: () => daemon.restart(), showLog: () => log.show() }),
    onSettingChanged("daemon.path", restartIfUsed),
    vscode.workspace.onDidGrantWorkspaceTrust(() => {
      if (daemon.state.kind === "failed") restartIfUsed();
      else if (daemon.state.kind !== "idle")
        void reporting(() => daemon.request("flameline/setTrust", { trusted: true }));
    }),
  ];
};
