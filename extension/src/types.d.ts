// The shapes that pass between the server, the service worker, the page and the panel.

type Verdict = {
  label: "hate" | "offensive" | "neutral";
  flagged: boolean;
  scores: { hate: number; offensive: number; neutral: number };
  target: string | null;
  spans: { start: number; end: number; text: string }[];
};

/** `key` names the message that gives the cause and the cure; `detail` fills its gap. */
type Problem = { key: string; detail?: string };
type Answer = { verdicts: Verdict[] } | { problem: Problem };

type Marking = "mark" | "blur";
type Server = { address: string; key: string };
type Settings = Server & { marking: Marking; language: "auto" | "lt" | "en" };

/** What the user asked for: the panel alone, a check of the text, or a check of the page. */
type Task = { action: "open" | "analyse" | "scan"; text: string };
type PageWords = { title: string; move: string; close: string; marked: string; blurred: string };

type Progress = {
  state: "off" | "working" | "watching" | "paused";
  checked: number;
  found: number;
  /** The place of the block last stepped to, from 1; 0 before the first step. */
  current: number;
  problem?: Problem;
};

type ToWorker = { texts: string[] } | { badge: string };
type ToPanel = { task: Task } | { progress: Progress };
type ToPage =
  | { type: "close" | "stop" | "reveal" }
  | { type: "scan" | "restyle"; marking: Marking }
  | { type: "step"; by: 1 | -1 }
  | { type: "resize"; height: number };

/** An element's own text, without that of the blocks inside it. */
type Block = {
  element: HTMLElement;
  text: string;
  nodes: Text[];
  /** The blocks just inside it that lead to words, such as the replies to a comment. */
  nested: HTMLElement[];
  outer: Block | undefined;
};
