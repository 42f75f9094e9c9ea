// The one call that the page makes. Documents travel as text, so that numbers keep their spelling.

export type EditorName = "spec" | "input" | "context";

export interface State extends Record<EditorName, string> {
  language: string;
  /** What `[]` means in a JOLT shift. */
  perMatch: boolean;
}

/** Lines and columns count characters from 1. A place in the spec also has its extent, in bytes of UTF-8. */
export interface Place {
  editor?: EditorName;
  line: number;
  column: number;
  start?: number;
  end?: number;
}

export interface Problem {
  severity: "error" | "warning";
  message: string;
  help?: string | null;
  at?: Place;
  /** The line of the input on which the spec failed. */
  recordLine?: number;
}

export interface Trace {
  records: number;
  /** `outputs` holds the first few of `count`, and none if they depend on a secret. */
  steps: { name: string; at: Place; count: number; hidden: boolean; outputs: string[] }[];
  rules: { at: Place; text: string; depth: number; matches: number }[];
  dropped: { at: Place; text: string; reason: string; count: number }[];
  references: { at: Place; text: string; to: Place | null; meaning: string }[];
}

/** It has only `problems` if nothing could be run. */
export interface Answer {
  problems: Problem[];
  /** The first few of `outputCount`. */
  outputs?: { text: string; table: string | null }[];
  outputCount?: number;
  records?: number;
  trace?: Trace;
  ir?: string;
  native?: boolean;
  compileSeconds?: number;
  speed?: { recordsPerSecond: number; bytesPerSecond: number; debugBuild: boolean } | null;
}

export async function evaluate(state: State, signal: AbortSignal): Promise<Answer> {
  const failure = (message: string): Answer => ({ problems: [{ severity: "error", message }] });
  try {
    const response = await fetch("/playground/evaluate", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(state),
      signal,
    });
    const body = await response.json();
    return response.ok ? body : failure(`the server answered ${response.status}: ${body.detail}`);
  } catch {
    return failure("the server does not answer");
  }
}
