import type { IncomingMessage, ServerResponse } from "node:http";
import { createProxyServer } from "httpxy";
import { codeOf } from "../shared/errors.ts";
import { TOKEN_HEADER } from "../shared/protocol.ts";
import { Denial } from "./denial.ts";
import type { Settings } from "./settings.ts";

const MODEL_CALL = /^\/v1\/messages(\/count_tokens)?(\?[\w=&.-]*)?$/;

export function isModelCall(request: IncomingMessage): boolean {
  return request.method === "POST" && MODEL_CALL.test(request.url ?? "");
}

function credentialOf(settings: Settings): Record<string, string> | null {
  if (settings.ANTHROPIC_API_KEY) return { "x-api-key": settings.ANTHROPIC_API_KEY };
  if (settings.ANTHROPIC_AUTH_TOKEN) return { authorization: `Bearer ${settings.ANTHROPIC_AUTH_TOKEN}` };
  return null;
}

/** Swaps the session's token for the owner's key. A subscription's token comes from the CLI, and passes untouched. */
export function createModelRoute(settings: Settings) {
  const credential = credentialOf(settings);
  const proxy = createProxyServer({ target: settings.ANTHROPIC_BASE_URL, changeOrigin: true });
  proxy.on("proxyRes", ({ statusCode, headers }) => {
    delete headers["set-cookie"];
    // Otherwise the CLI retries a wrong key for three minutes.
    if (statusCode === 401) headers["x-should-retry"] = "false";
  });

  return async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    for (const name of [TOKEN_HEADER, "x-api-key", "cookie"]) delete request.headers[name];
    if (credential) delete request.headers.authorization;
    await proxy.web(request, response, { headers: credential ?? {} }).catch((error: unknown) => {
      throw new Denial(502, `the model API cannot be reached (${String(codeOf(error))}).`);
    });
  };
}

export type ModelRoute = ReturnType<typeof createModelRoute>;
