// An editor that can mark the places which the server names.
//
// It lives in a shadow root, where CodeMirror styles itself by constructed sheets, so the page needs no inline style.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import type { EditorName, Place, Trace } from "./api.ts";
import { find, prose } from "./dom.ts";
import { colouring } from "./syntax.ts";

export interface Extent {
  from: number;
  to: number;
}

const tint = (colour: string, percent: number) => `color-mix(in srgb, var(--${colour}) ${percent}%, transparent)`;
const squiggle = (colour: string) => ({
  backgroundImage: "none",
  backgroundColor: tint(colour, 12),
  textDecoration: `underline wavy var(--${colour}) 1px`,
  textUnderlineOffset: "3px",
});

const theme = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "var(--mono)" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--text)" },
  ".cm-gutters": { border: "none", background: "var(--pane)", color: tint("faint", 70) },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "36px", paddingRight: "8px" },
  ".cm-placeholder": { color: "var(--faint)" },
  "&.cm-focused .cm-matchingBracket": { background: tint("faint", 25) },
  ".cm-tooltip": {
    maxWidth: "480px",
    overflow: "hidden",
    borderRadius: "6px",
    boxShadow: "0 4px 14px #0002",
    border: "1px solid var(--line)",
    background: "var(--page)",
  },
  ".cm-diagnostic": { padding: "6px 10px", font: "var(--sans)" },
  ".cm-diagnostic code": { font: "var(--mono)" },
  ".cm-diagnostic-info": { borderColor: "var(--reference)" },
  ".cm-lintRange-error": squiggle("error"),
  ".cm-lintRange-warning": squiggle("warning"),
  ".cm-lintRange-info": { backgroundImage: "none", backgroundColor: tint("reference", 14), borderRadius: "3px" },
  ".cm-lintRange-info, .cm-lintRange-info *": { color: "var(--reference)" },
  ".target": { borderRadius: "3px", outline: "1.5px solid var(--reference)", background: tint("reference", 14) },
  "[data-matches]::after": {
    content: "attr(data-matches)",
    marginLeft: "12px",
    padding: "1px 7px",
    borderRadius: "9px",
    background: "color-mix(in srgb, currentColor 12%, transparent)",
    color: "var(--good)",
    font: "600 11px system-ui, sans-serif",
    whiteSpace: "nowrap",
  },
  ".unmatched::after": { color: "var(--warning)" },
});

/** Decorations that are replaced as a whole, and follow edits until then. */
function layer() {
  const replace = StateEffect.define<Range<Decoration>[]>();
  const field = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update(decorations, transaction) {
      const effect = transaction.effects.find((effect) => effect.is(replace));
      return effect ? Decoration.set(effect.value, true) : decorations.map(transaction.changes);
    },
    provide: (field) => EditorView.decorations.from(field),
  });
  return { replace, field };
}

const [counts, targets] = [layer(), layer()];

export class Editor {
  private readonly view: EditorView;
  private references: { at: Extent; to: Extent }[] = [];

  constructor(name: EditorName, hint: string, onChange: () => void) {
    const root = find(`#${name}`).attachShadow({ mode: "open" });
    const extensions = [
      [lineNumbers(), history(), bracketMatching(), placeholder(hint), EditorView.lineWrapping],
      [colouring, theme, counts.field, targets.field],
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ "aria-label": name }),
      EditorView.domEventObservers({
        mousemove: (event, view) => this.outlineTarget(view.posAtCoords(event)),
        keyup: (_, view) => this.outlineTarget(view.state.selection.main.head),
      }),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        this.references = [];
        onChange();
      }),
    ];
    this.view = new EditorView({ root, parent: root, extensions });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  set text(insert: string) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert }, selection: { anchor: 0 } });
  }

  /** The editor counts UTF-16 units, and the server characters and bytes. */
  extent(place: Place): Extent {
    const { doc } = this.view.state;
    const line = doc.line(Math.min(place.line, doc.lines));
    const from = line.from + [...line.text].slice(0, place.column - 1).join("").length;
    if (place.start === undefined || place.end === undefined) return { from, to: Math.min(from + 1, line.to) };
    const bytes = place.end - place.start;
    const { read } = new TextEncoder().encodeInto(doc.sliceString(from, from + bytes), new Uint8Array(bytes));
    return { from, to: from + read };
  }

  select(place: Place): void {
    const { from, to } = this.extent(place);
    this.view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
    this.view.focus();
    this.outlineTarget(from);
  }

  mark(marks: { at: Place; severity: Diagnostic["severity"]; message: string }[]): void {
    const diagnostics = marks.map(({ at, severity, message }) => ({
      ...this.extent(at),
      severity,
      message,
      renderMessage: () => prose(message),
    }));
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  /** Writes beside each line how often its rules matched, and learns where the references lead. */
  annotate({ rules, references }: Trace): void {
    const lines = Map.groupBy(rules, (rule) => this.view.state.doc.lineAt(this.extent(rule.at).from).from);
    const badges = [...lines].map(([start, rules]) => {
      const matches = rules.map((rule) => rule.matches);
      const label = matches.some(Boolean) ? matches.map((count) => `${count}×`).join(" ") : "never matched";
      const attributes = { "data-matches": label, class: matches.includes(0) ? "unmatched" : "" };
      return Decoration.line({ attributes }).range(start);
    });
    this.references = references.flatMap(({ at, to }) => (to ? { at: this.extent(at), to: this.extent(to) } : []));
    this.view.dispatch({ effects: [counts.replace.of(badges), targets.replace.of([])] });
  }

  private outlineTarget(position: number | null): void {
    const target = this.references.findLast(
      ({ at }) => position !== null && at.from <= position && position <= at.to,
    )?.to;
    const outline =
      target && target.from < target.to ? [Decoration.mark({ class: "target" }).range(target.from, target.to)] : [];
    if (outline.length > 0 || this.view.state.field(targets.field).size > 0) {
      this.view.dispatch({ effects: targets.replace.of(outline) });
    }
  }
}
