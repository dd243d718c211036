import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import { InputError } from "../../base/errors.js";
import { builtFile } from "../../base/package.js";
import { type Address, checkToken, isLoopback, LOOPBACK, listenOn, readAddress, showAddress } from "./access.js";
import { sameSiteOnly, tokenOnly } from "./guard.js";
import { type PageName, scriptedPage, signInPage } from "./pages.js";
import { Readers } from "./readers.js";
import { Sessions } from "./sessions.js";

const DEFAULT_PORTS: Record<PageName, number> = { dashboard: 8316, fleet: 8317 };
const MOST_BODY_BYTES = 16_384;
const MOST_CONNECTIONS = 256;
/** A client that has read nothing for so long is dropped. */
const IDLE_SECONDS = 60;
const BEAT_MILLISECONDS = 200;
const CLOSING_SECONDS = 1;
const POLICY =
  "default-src 'none'; frame-ancestors 'none'; base-uri 'none'; img-src data:; " +
  "script-src 'self'; style-src 'self'; connect-src 'self'; form-action 'self'";

/** Who may reach a page, and where. */
export interface SiteOptions {
  /** The page's port, or "HOST:PORT". 0 takes a free one. */
  port?: number | string;
  /** Needed for any address but loopback. Once given, every port asks for it. */
  token?: string;
  /** The page's address as others reach it, such as that of a proxy. */
  publicUrl?: string;
}

function readPublicUrl(given: string, token: string | undefined): string {
  const url = URL.canParse(given) ? new URL(given) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new InputError("--public-url needs an address such as https://shop.example/m2/, without credentials.");
  if (token === undefined && !isLoopback(url.hostname))
    throw new InputError("--public-url is for other computers, so it needs a token.\nSet ALLOYSCOPE_TOKEN.");
  return `${url.origin}${url.pathname.replace(/\/?$/, "/")}`;
}

function asset(name: string, type: string): (context: Context) => Response {
  const text = readFileSync(builtFile(`pages/${name}`), "utf8");
  return (context) => context.body(text, 200, { "Content-Type": `${type}; charset=utf-8` });
}

/** A page with its API, behind the access rules that the monitor and the fleet share. */
export class Site {
  /** On this computer. Set by `listen`. */
  url = "";
  /** For others. */
  publicUrl: string | undefined;
  private readonly closer = new AbortController();
  /** Aborts when the server is about to close. */
  readonly closing = this.closer.signal;
  readonly readers = new Readers();
  private readonly app = new Hono();
  private readonly server = createServer(getRequestListener(this.app.fetch, { overrideGlobalObjects: false }));
  private readonly address: Address | undefined;
  /** A port is taken before a record is begun, so a request may come before there is anything to ask. */
  private routes: Hono | null = null;
  private onWarning: (message: string) => void = () => {};
  private answering = 0;
  private beatAt = -Infinity;

  constructor(
    private readonly page: PageName,
    { port, token, publicUrl }: SiteOptions,
  ) {
    checkToken(token);
    this.address = port === undefined ? undefined : readAddress("--port", port, token);
    this.publicUrl = publicUrl === undefined ? undefined : readPublicUrl(publicUrl, token);
    const { app, server } = this;
    server.maxConnections = MOST_CONNECTIONS;
    server.timeout = IDLE_SECONDS * 1000;
    server.on("request", (_, response) => {
      this.answering++;
      response.on("close", () => this.answering--);
    });
    const tooLarge = { error: `A request may have up to ${MOST_BODY_BYTES} bytes.` };
    app.use(secureHeaders({ strictTransportSecurity: false, referrerPolicy: "same-origin" }), async (context, next) => {
      await next();
      const { headers } = context.res;
      headers.set("Cache-Control", "no-store");
      if (!headers.has("Content-Security-Policy")) headers.set("Content-Security-Policy", POLICY);
    });
    app.use(sameSiteOnly(token !== undefined, this.publicUrl));
    app.use(bodyLimit({ maxSize: MOST_BODY_BYTES, onError: (context) => context.json(tooLarge, 413) }));
    app.get(`/${page}.css`, asset(`${page}.css`, "text/css"));
    if (token !== undefined) {
      const sessions = new Sessions(token, (message) => this.onWarning(message));
      app.use(tokenOnly(token, sessions, (path, complaint) => signInPage(page, path, complaint)));
    }
    app.get("/", (context) => context.html(scriptedPage(page, token !== undefined)));
    app.get(`/${page}.js`, asset(`${page}.js`, "text/javascript"));
    app.all("*", (context) => this.routes?.fetch(context.req.raw) ?? context.json({ error: "Starting." }, 503));
  }

  async listen(): Promise<void> {
    const listenAt = (port: number): Promise<Address> =>
      listenOn(this.server, this.address ?? { host: LOOPBACK, port }, "--port");
    const address = await listenAt(DEFAULT_PORTS[this.page]).catch((error) =>
      this.address ? Promise.reject(error) : listenAt(0),
    );
    this.url = `http://${showAddress(address)}/`;
    const isEverywhere = address.host === "0.0.0.0" || address.host === "::";
    this.publicUrl ??= isEverywhere ? `http://${hostname()}:${address.port}/` : this.url;
  }

  serve(routes: Hono, onWarning: (message: string) => void): void {
    this.onWarning = onWarning;
    this.routes = routes
      .notFound((context) => context.json({ error: "There is no such address." }, 404))
      .onError((error, context) => {
        if (error instanceof InputError) return context.json({ error: error.message }, 400);
        onWarning(`The ${this.page} failed to answer ${context.req.path}: ${error.message}`);
        return context.json({ error: `The ${this.page} failed to answer.` }, 500);
      });
  }

  /**
   * Holds a page's request for news for a moment. A browser has six connections for all its tabs, so a page must not
   * keep one; and it slows the timers of a hidden tab, so the pace is set here.
   */
  beat(): Promise<void> {
    this.beatAt = performance.now();
    return sleep(BEAT_MILLISECONDS);
  }

  /** Lets open pages and streams get the last word first. */
  async close(): Promise<void> {
    this.closer.abort();
    if (performance.now() - this.beatAt < CLOSING_SECONDS * 1000) await sleep(2 * BEAT_MILLISECONDS);
    this.server.close();
    const deadline = performance.now() + CLOSING_SECONDS * 1000;
    while (this.answering > 0 && performance.now() < deadline) await sleep(10);
    this.server.closeAllConnections();
  }
}
