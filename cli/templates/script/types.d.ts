// The data that cli/src/commands/report/page/ writes into the page, and what the script makes of it.

export interface PageData {
  /** The days for which measured commits were followed. */
  window: number;
  /** The commits that the page is about, and lists at first. */
  usualStage: Stage;
  /** Rows saved by the first release do not know fixes. */
  knowsCorrections: boolean;
  /** Newest first. */
  commits: Commit[];
  /** Older commits that the page has no room for. */
  leftOut: number;
  /** The commits that removed lines or corrected something. */
  others: [id: string, subject: string][];
  paths: string[];
  repositories: Repository[];
  cohorts: Record<Cohort, string>;
  causes: { id: string; name: string }[];
  curves: Curve[];
}

export type Cohort = "agent" | "unmarked" | "bots";

/** A commit that is `due` is measured too, and belongs to the digest. */
export type Stage = "measured" | "due" | "young";

export interface Repository {
  name: string;
  /** A commit's page is this and its id. */
  commitUrl: string | null;
  /** How its agent code compares with the rest. */
  verdict: string | null;
}

/** Numbers called `repository`, `path`, `cause` and `by` are positions in the lists of `PageData`. */
export interface Commit {
  id: string;
  subject: string;
  repository: number;
  cohort: Cohort;
  stage: Stage;
  /** In seconds since 1970. */
  landed: number;
  added: number;
  lost: number;
  files: [path: number, added: number][];
  removers?: Remover[];
  corrections?: Correction[];
  agents?: string[];
  models?: string[];
  /** In US dollars. */
  cost?: number;
  /** The hot spot that it counts for. */
  hotSpot?: string;
  changesInstructions?: true;
  redoneBecause?: string;
}

export type Loss = [path: number, cause: number, lines: number];

export interface Remover {
  by: number;
  age: string;
  /** It came after the days that count. */
  isLate?: true;
  losses: Loss[];
}

export interface Correction {
  by: number;
  age: string;
  verb: string;
  evidence: string;
  isLate?: true;
  isSilent?: true;
}

export type Line = [number: number, text: string];

export interface Quote {
  by: number;
  path: string;
  old: Line[];
  new: Line[];
  /** Lost lines of the hunk that are not quoted. */
  moreLost: number;
  isDeleted: boolean;
}

export interface Quotes {
  /** Whether every commit's largest hunks found room. */
  isComplete: boolean;
  /** By the commit's id. */
  commits: Record<string, Quote[] | undefined>;
}

export interface Curve {
  cohort: Cohort;
  /** One for each day from 0. */
  days: { share: number; fall: Fall | null }[];
}

/** The lines that a cohort lost at one age, and the commit that took most. */
export interface Fall {
  lines: number;
  repository: number;
  by: number;
  taken: number;
  /** The commit that lost most to it. */
  from: string;
}

/** What the address holds. An empty value selects everything. */
export type Selection = Record<Facet | "q" | "sort" | "rows" | "commit", string>;

export type Facet =
  | "repository" | "path" | "cohort" | "agent" | "model" | "month" | "cause" | "fate" | "by" | "spot" | "stage";

/** The lines of a commit that a selection counts. */
export interface Part {
  commit: Commit;
  added: number;
  lost: number;
}

export interface Tally {
  commits: number;
  added: number;
  lost: number;
}
