import type { HonoRequest, MiddlewareHandler } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { digestOf, isLoopback, isSameSecret } from "./access.js";
import { SESSION_SECONDS, type Sessions } from "./sessions.js";

function parsed(url: string | undefined): URL | null {
  return url !== undefined && URL.canParse(url) ? new URL(url) : null;
}

/** A proxy may rewrite Host. No page of another site can set the other two headers. */
function isFromOwnPage(request: HonoRequest, origin: URL | null): boolean {
  if (request.header("sec-fetch-site") === "same-origin") return true;
  const hosts = [request.header("host"), request.header("x-forwarded-host")];
  return hosts.some((host) => origin && host && parsed(`${origin.protocol}//${host}`)?.host === origin.host);
}

/**
 * Keeps other web sites out. They can send requests here, with their own Origin; or have their own name resolve to
 * this computer, which shows in Host. With a token any Host will do, as a cookie is not sent under another name.
 */
export function sameSiteOnly(hasToken: boolean, publicUrl: string | undefined): MiddlewareHandler {
  const publicOrigin = parsed(publicUrl)?.origin;
  return async (context, next) => {
    const { req } = context;
    const [host, origin] = [parsed(`http://${req.header("host")}`), req.header("origin")];
    if (!host || !(hasToken || isLoopback(host.hostname)))
      return context.json({ error: "Only a loopback address is answered without a token. Set ALLOYSCOPE_TOKEN." }, 403);
    if (origin !== undefined && origin !== publicOrigin && !isFromOwnPage(req, parsed(origin)))
      return context.json({ error: "Requests from other sites are refused. Behind a proxy, give --public-url." }, 403);
    return next();
  };
}

/** Programs send the token as a bearer. A browser gives it once in a form, and gets a cookie. */
export function tokenOnly(
  token: string,
  sessions: Sessions,
  signInPage: (path: string, complaint: string) => string,
): MiddlewareHandler {
  // Ports and paths share their cookies, and one host may serve several monitors.
  const name = `alloyscope-${digestOf(`name ${token}`).slice(0, 8)}`;
  return async (context, next) => {
    const { req } = context;
    const secure = req.header("x-forwarded-proto") === "https" || parsed(req.header("origin"))?.protocol === "https:";
    // Lax, so that a link from the fleet's page finds its reader signed in. No GET changes anything.
    const cookie = { httpOnly: true, sameSite: "Lax", secure } as const;
    const [session, isPost] = [getCookie(context, name) ?? "", req.method === "POST"];
    if (isPost && req.path === "/sign-out") {
      sessions.end(session);
      deleteCookie(context, name, cookie);
      return context.redirect("./", 303);
    }
    const bearer = req.header("authorization")?.replace(/^bearer /i, "");
    const isForm =
      isPost && bearer === undefined && req.header("content-type")?.startsWith("application/x-www-form-urlencoded");
    if (isForm) {
      const given = new URLSearchParams(await req.text()).get("token") ?? "";
      if (!isSameSecret(given.trim(), token)) return context.html(signInPage(req.path, "That is not the token."), 401);
      setCookie(context, name, sessions.begin(), { ...cookie, maxAge: SESSION_SECONDS });
      const { pathname, search } = new URL(req.url);
      return context.redirect(req.path === "/sign-in" ? "./" : `./${pathname.split("/").at(-1)}${search}`, 303);
    }
    if (isSameSecret(bearer ?? "", token) || sessions.has(session)) return next();
    if (req.path === "/" || req.header("accept")?.includes("text/html"))
      return context.html(signInPage(req.path, ""), 401);
    return context.json({ error: "This needs the token, as Authorization: Bearer TOKEN." }, 401);
  };
}
