// What the server sends and takes. Times are seconds from the start of a recording.

interface Stretch {
  utterance: string;
  start: number;
  end: number;
}

interface Place extends Stretch {
  extent: [number, number];
  speaker: string | null;
  translations: Record<string, string>;
}

interface Example extends Place {
  confirmed: boolean;
  score?: number;
}

type Status = "guess" | "accepted" | "rejected";

interface Gloss {
  language: string;
  text: string;
  confidence: number;
  typed: boolean;
}

interface Entry {
  id: string;
  form: string;
  ipa: string;
  spelling: string;
  guessedSpelling: string;
  status: Status;
  count: number;
  speakers: number;
  confidence: number;
  confirmed: number;
  glosses: Gloss[];
  best: Stretch | null;
}

interface Span {
  start: number;
  end: number;
  label: string;
  /** A spelling or IPA, where the label has one, and whether the machine has `guessed` that. */
  shown: string;
  guessed: boolean;
  confidence: number | null;
  vouched: boolean;
  confirmed: boolean;
}

interface Tier {
  name: string;
  points: boolean;
  spans: Span[];
  /** Boundaries that a person has placed. */
  edges: number[];
}

interface Utterance {
  id: string;
  recording: string;
  start: number;
  end: number;
  duration: number;
  speaker: string | null;
  transcription: string;
  draft: string;
  translations: Record<string, string>;
  draftedTranslation: string;
  tiers: Tier[];
}

interface Question {
  kind: "word" | "alignment" | "draft" | "conflict";
  tier: string;
  at: Place;
  why: string;
  corrections?: number[];
  descriptions?: string[];
}

interface Task {
  number: number;
  job: string;
  state: "running" | "done" | "failed" | "stopped";
  stage: string;
  done: number;
  total: number;
  message: string;
  problems: string[];
}

/** What each path under `api/` answers. */
interface Answers {
  project: { name: string; who: string; tiers: string[]; languages: string[]; revision: number };
  state: { revision: number; conflicts: number; task: Task | null; search: Task | null };
  entries: { entries: Entry[]; found: number; statuses: Partial<Record<Status, number>> };
  entry: Entry & { examples: Example[]; similar: Entry[] };
  units: {
    label: string;
    count: number;
    seconds: number;
    description: string[];
    examples: Place[];
  }[];
  utterances: {
    first: number;
    found: number;
    utterances: (Pick<Utterance, "id" | "speaker" | "translations"> & {
      seconds: number;
      transcription: string | null;
      touched: boolean;
    })[];
  };
  utterance: Utterance;
  pitch: number[];
  queue: Question[];
  pairs: { entry: string; first: Place; second: Place }[];
  history: {
    id: number;
    imported: boolean;
    who: string;
    when: string;
    undone: boolean;
    descriptions: string[];
    more: number;
    recording: string;
    at: Stretch | null;
  }[];
  search: { hits: Example[]; entry: string; problems: string[] };
  corrections: { action: number | null; entry: string };
  undo: {};
  learn: {};
  export: {};
  stop: {};
}

/** An empty `entry` is a new one. */
type Step =
  | { do: "boundary"; tier: string; utterance: string; time?: number; was?: number }
  | { do: "mark"; tier: string; at: Stretch; label?: string }
  | { do: "erase"; tier: string; at: Stretch }
  | { do: "type"; utterance: string; language: string | null; text: string; seen: string }
  | { do: "confirm" | "deny"; entry: string; at: Stretch }
  | { do: "status"; entry: string; status: Status }
  | { do: "write"; entry: string; language: string | null; text: string; seen: string }
  | { do: "merge"; entry: string; into: string }
  | { do: "split"; entry: string; examples: Stretch[] }
  | { do: "settle"; corrections: number[]; keep: boolean };

/** Keys as `keys.js` names them, what the footer says of them, and what they do. */
type Binding = [keys: string[], hint: string, run: (key: string, held: boolean) => unknown];

interface Page {
  element: HTMLElement;
  keys?: Binding[];
  /** Shows the project as it now is, and keeps the person's place. */
  refresh(): Promise<unknown>;
  /** After this tab's last correction has been undone. */
  undone?(): Promise<unknown>;
}
