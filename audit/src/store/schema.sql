-- Format 1, on which format_2.sql builds. Rows are only ever added: triggers refuse every update and deletion.

-- The project that the store belongs to. The newest row holds its present name.
CREATE TABLE projects (id INTEGER PRIMARY KEY, body TEXT NOT NULL);

-- What a service answered. The same answer to the same request is kept once.
CREATE TABLE replies (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    received_at INTEGER NOT NULL,
    request TEXT NOT NULL,
    body TEXT NOT NULL
);

-- A change request or an issue, with all that earlier rows knew of it. `replies` is a JSON list of ids.
CREATE TABLE facts (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    replies TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX facts_by_key ON facts (kind, key, id);

-- What git showed. `inputs` is a digest of all that the result depends on.
CREATE TABLE extractions (
    id INTEGER PRIMARY KEY,
    subject TEXT NOT NULL,
    inputs TEXT NOT NULL,
    made_at INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX extractions_by_inputs ON extractions (inputs, id);

-- Complete passes over one of a service's lists. The next one starts a little before the watermark.
CREATE TABLE passes (id INTEGER PRIMARY KEY, list TEXT NOT NULL, stands_at INTEGER NOT NULL, watermark INTEGER);

-- Commits that the forge no longer had when it was asked.
CREATE TABLE lost_commits (id TEXT PRIMARY KEY);

CREATE TABLE judgments (
    id INTEGER PRIMARY KEY,
    made_at INTEGER NOT NULL,
    judge TEXT NOT NULL,
    item TEXT NOT NULL,
    answer TEXT NOT NULL,
    note TEXT NOT NULL
);
