// A thinking block's signature. Where the reasoning is not shown, the signature carries it to the next request.

/** Nothing checks it here, but some clients drop a thinking block that has none. */
const MARK = "surecall";

export function signatureFor(hidden: string): string {
  const bytes = Array.from(new TextEncoder().encode(hidden), (byte) => String.fromCharCode(byte));
  return hidden === "" ? MARK : `${MARK}:${btoa(bytes.join(""))}`;
}

/** Empty for another server's signature, or a damaged one. */
export function reasoningInSignature(signature: unknown): string {
  if (typeof signature !== "string" || !signature.startsWith(`${MARK}:`)) return "";
  try {
    const bytes = Uint8Array.from(atob(signature.slice(MARK.length + 1)), (byte) => byte.charCodeAt(0));
    return new TextDecoder().decode(bytes);
  } catch {
    return "";
  }
}
