import { createReadStream } from "node:fs";

const SECRET_NAME =
  /(^|\/)\.|(^|\/)id_(rsa|dsa|ecdsa|ed25519)|(secret|credential|password|kubeconfig)(?!.*\.(png|jpe?g|webp|mp4|webm)$)|\.(env|pem|key|p12|pfx|jks|keystore|kdbx|ppk|tfstate|tfvars)(\.|$)/i;

const SECRET_TEXT = new RegExp(
  [
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY/,
    /\b(sk-(ant|proj|or)-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|AIza)[\w-]{20}/,
    /\bsk-[A-Za-z0-9]{32}/,
    /\bA[KS]IA[A-Z0-9]{16}\b/,
    /\b\d{8,10}:AA[\w-]{33}/,
    /:\/\/[^\s:/@]{1,64}:[^\s:/@$<{]{8,128}@/,
    /(SECRET|TOKEN|PASSWORD|API_KEY|ACCESS_KEY) ?= ?["']?[\w+/-]{12}/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

/** Longer than any match, so that none hides between two chunks. */
const OVERLAP_CHARS = 256;

/** A guess from its name and its bytes. It cannot see into an archive. */
export async function looksSecret(path: string, name: string): Promise<boolean> {
  if (SECRET_NAME.test(name)) return true;
  let text = "";
  for await (const chunk of createReadStream(path, "latin1")) {
    text = text.slice(-OVERLAP_CHARS) + String(chunk);
    if (SECRET_TEXT.test(text)) return true;
  }
  return false;
}
