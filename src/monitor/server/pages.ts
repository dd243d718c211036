import { type Markup, markup } from "../../report/kit/markup.js";

/** The name of a script and a style sheet that the build makes from `web/`. */
export type PageName = "dashboard" | "fleet";

/** All addresses are relative, so that a proxy may serve the page under any path. */
function page(name: PageName, body: Markup, root = ""): string {
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>alloyscope</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${root}${name}.css">
</head>
${body}
</html>
`.text;
}

export function scriptedPage(name: PageName, isSignedIn: boolean): string {
  return page(
    name,
    markup`<body ${isSignedIn && "data-signed-in"}><noscript>This page needs JavaScript.</noscript><script src="${name}.js"></script></body>`,
  );
}

/** It stands in for the page at `path`, and is sent back to the same address. */
export function signInPage(name: PageName, path: string, complaint: string): string {
  return page(
    name,
    markup`<body><form class="sign-in card" method="post">
<h1>alloyscope</h1>
<label>Token <input name="token" type="password" autocomplete="current-password" required autofocus></label>
<p class="complaint" role="alert">${complaint}</p>
<button class="primary">Sign in</button>
</form></body>`,
    "../".repeat(path.split("/").length - 2),
  );
}
