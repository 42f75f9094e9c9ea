// Colours. One loose tokenizer serves every language: the server alone judges what is valid.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";
import { type Child, element } from "./dom.ts";

const TOKENS: [kind: string | null, pattern: RegExp][] = [
  ["comment", /^\/\/.*/],
  ["propertyName", /^"(?:[^"\\]|\\.)*"(?=\s*:)/],
  ["string", /^(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)/],
  ["number", /^(?:-?\d[\d.]*(?:[eE][+-]?\d+)?|(?:true|false|null)\b)/],
  ["keyword", /^(?:\{\{|\$\w+|(?:let|in|def|if|else|for|and|or|import|as)\b)/],
  ["labelName", /^[a-zA-Z_][\w-]*(?=\()/],
  [null, /^(?:\w+|\s+)/],
  ["punctuation", /^./su],
];

function firstToken(text: string): [kind: string | null, text: string] {
  for (const [kind, pattern] of TOKENS) {
    const match = pattern.exec(text);
    if (match) return [kind, match[0]];
  }
  return [null, text];
}

export const colouring = [
  StreamLanguage.define({
    startState: () => ({ inHole: false }),
    token(stream, state) {
      if (state.inHole && stream.match("}}")) {
        state.inHole = false;
        return "keyword";
      }
      const [kind, text] = firstToken(stream.string.slice(stream.pos));
      state.inHole ||= text === "{{";
      stream.pos += text.length;
      return kind;
    },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.comment, tags.punctuation], color: "var(--faint)" },
      { tag: [tags.propertyName, tags.labelName], color: "var(--key)" },
      { tag: tags.string, color: "var(--string)" },
      { tag: tags.number, color: "var(--number)" },
      { tag: tags.keyword, color: "var(--reference)" },
    ]),
  ),
];

/** Longer text is shown plain, in one node. */
const COLOURED_LENGTH = 20_000;

export function coloured(text: string): HTMLElement {
  if (text.length > COLOURED_LENGTH) return element("pre", "", text);
  const children: Child[] = [];
  for (let position = 0; position < text.length; ) {
    const [kind, token] = firstToken(text.slice(position));
    children.push(kind ? element("span", kind, token) : token);
    position += token.length;
  }
  return element("pre", "", ...children);
}
