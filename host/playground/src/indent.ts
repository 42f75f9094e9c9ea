/** Longer text is left compact. */
const INDENTED_LENGTH = 20_000;

/** Indents compact JSON without parsing its values, which would respell numbers and reorder keys. */
export function indented(json: string, width: number): string {
  if (json.length > INDENTED_LENGTH) return json;
  const tokens = json.match(/"(?:[^"\\]|\\.)*"|[[\]{},:]|[^\s[\]{},:"]+/g) ?? [];
  let next = 0;
  const value = (indent: string, keyLength = 0): string => {
    const open = tokens[next++] ?? "";
    if (tokens[next] === ":") {
      next++;
      return `${open}: ${value(indent, open.length + 2)}`;
    }
    if (open !== "[" && open !== "{") return open;
    const [close, inner, parts] = [open === "[" ? "]" : "}", `${indent}  `, [] as string[]];
    while (next < tokens.length && tokens[next] !== close) {
      parts.push(value(inner));
      if (tokens[next] === ",") next++;
    }
    next++;
    const line = open + parts.join(", ") + close;
    const fits = parts.length === 0 || (indent.length + keyLength + line.length <= width && !line.includes("\n"));
    return fits ? line : `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${indent}${close}`;
  };
  return value("");
}
