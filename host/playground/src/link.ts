// The state as a URL's fragment, which a browser sends to no server: deflated JSON in base64url.

import type { State } from "./api.ts";
import { LANGUAGES } from "./languages.ts";

const STATE_BYTES = 1 << 20;

/** Whether the context may have the secret scope. One that cannot be read may. */
export function mayHoldSecrets(context: string): boolean {
  try {
    return context.trim() !== "" && "account" in JSON.parse(context);
  } catch {
    return true;
  }
}

export async function encode(state: State): Promise<string> {
  const packed = new Blob([JSON.stringify(state)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Throws if the fragment is not one that `encode` gives. */
export async function decode(fragment: string): Promise<State> {
  const bytes = Uint8Array.from(atob(fragment.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > STATE_BYTES) throw new Error("the state is too large");
      controller.enqueue(chunk);
    },
  });
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded);
  const { language, spec, input, context, perMatch } = await new Response(json).json();
  if (!Object.hasOwn(LANGUAGES, language) || [spec, input, context].some((text) => typeof text !== "string")) {
    throw new Error("this is not a state");
  }
  return { language, spec, input, context, perMatch: perMatch === true };
}
