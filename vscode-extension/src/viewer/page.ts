import { randomUUID } from "node:crypto";

export interface PageSources {
  script: string;
  style: string;
  /** The origin that serves both, as a content security policy names it. */
  cspSource: string;
}

/** The viewer's page. It may load its own script and style, and nothing else from anywhere. */
export function viewerPage({ script, style, cspSource }: PageSources): string {
  const nonce = randomUUID();
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src ${cspSource}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" href="${style}">
<title>Flameline</title>
</head>
<body>
<div id="app"></div>
<script nonce="${nonce}" src="${script}"></script>
</body>
</html>`;
}
