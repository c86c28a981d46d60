-- Cost, imported history, search, and what keeps a year of them quick.

-- The ledger. `migrations::costs` fills it from `spending`, and drops that.
--
-- A row with a `request` is one request to a model. Any other is a report of tokens that names no requests, a
-- running total of dollars, or both. `task` is no foreign key, since what a deleted task spent stays spent.
CREATE TABLE costs (
    number       INTEGER PRIMARY KEY,
    room         INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    task         INTEGER,
    agent        TEXT NOT NULL,
    -- Its place among the room's records, or 0 if it was spent before the hub saw its task.
    seq          INTEGER NOT NULL,
    at           INTEGER NOT NULL,
    request      TEXT,
    -- Of the tasks that list one request, the one that had it first counts it, and the others have a copy.
    known_since  INTEGER,
    is_copy      INTEGER NOT NULL DEFAULT 0,
    model        TEXT,
    input        INTEGER NOT NULL DEFAULT 0,
    output       INTEGER NOT NULL DEFAULT 0,
    cache_read   INTEGER NOT NULL DEFAULT 0,
    cache_write  INTEGER NOT NULL DEFAULT 0,
    hour_cache   INTEGER NOT NULL DEFAULT 0,
    -- Its cost is the first of these that is known: the agent's figure for it, its share of a total, its list price.
    own_usd      REAL,
    share_usd    REAL,
    list_usd     REAL,
    -- Whether the agent called its own figure an estimate.
    is_estimate  INTEGER NOT NULL DEFAULT 0,
    -- `total_usd` goes on rising where the `said_usd` of a report starts again from nothing.
    total_usd    REAL,
    said_usd     REAL,
    total_output INTEGER,
    is_report    INTEGER NOT NULL DEFAULT 0
) STRICT;
-- By quarters of an hour, so that a period is summed up with no sorting.
CREATE INDEX costs_by_time ON costs (room, at / 900000, task, model);
CREATE INDEX costs_by_task ON costs (task, at);
CREATE INDEX costs_by_request ON costs (request) WHERE request IS NOT NULL;
CREATE INDEX cost_totals ON costs (task, at) WHERE total_usd IS NOT NULL;
CREATE INDEX cost_reports ON costs (task, at) WHERE is_report;

-- The hub's own few values, as JSON.
CREATE TABLE preferences (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- A large record, deflated. Its `frame` then has only the fields that SQL looks at.
ALTER TABLE records ADD COLUMN packed BLOB;

-- Times need not rise with sequence numbers: a clock steps back, and a spooled hook comes late. Among the records
-- that are not late, they do. Chunks and sessions are soon replaced, and so count as late.
ALTER TABLE records ADD COLUMN is_late INTEGER NOT NULL DEFAULT 0;
UPDATE records SET is_late = 1 WHERE kind IN ('chunk', 'session') OR rowid IN (
    SELECT id FROM (
        SELECT rowid AS id, created_at, max(created_at) OVER (PARTITION BY room ORDER BY seq) AS latest
        FROM records WHERE kind NOT IN ('chunk', 'session'))
    WHERE created_at < latest);
CREATE INDEX records_by_time ON records (room, created_at, seq) WHERE NOT is_late;

-- Each id that the agents of the host's tasks have had for their conversations, and each that was imported.
CREATE TABLE conversations (
    id          TEXT PRIMARY KEY,
    task        INTEGER REFERENCES tasks (number) ON DELETE SET NULL,
    -- Of its files, when they were last read to their end.
    fingerprint TEXT,
    -- Whether its task was deleted, which no import undoes.
    is_deleted  INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;
CREATE INDEX conversations_by_task ON conversations (task) WHERE task IS NOT NULL;
CREATE TRIGGER conversation_is_deleted BEFORE DELETE ON tasks BEGIN
    UPDATE conversations SET is_deleted = 1 WHERE task = old.number;
END;

-- The part of a task's thread that is read from its agent's files. Its records are numbered from 1.
CREATE TABLE imported_threads (
    task         INTEGER PRIMARY KEY REFERENCES tasks (number) ON DELETE CASCADE,
    conversation TEXT NOT NULL,
    -- The name that its records go by, which is that of the task's first agent.
    agent        TEXT NOT NULL,
    revision     INTEGER NOT NULL DEFAULT 0,
    last_seq     INTEGER NOT NULL DEFAULT 0,
    -- Once the hub has seen the task live: from when, and the number that the imported records stay within.
    live_from    INTEGER,
    seq_limit    INTEGER,
    -- The size of each of its files when it was last read, as JSON.
    sizes        TEXT NOT NULL DEFAULT '{}',
    -- Once the files have lost something: the last record that stays whatever they say, and its time.
    kept_seq     INTEGER,
    kept_until   INTEGER
) STRICT;

-- Those records, deflated some dozens at a time.
CREATE TABLE imported_blocks (
    task      INTEGER NOT NULL REFERENCES tasks (number) ON DELETE CASCADE,
    first_seq INTEGER NOT NULL,
    last_seq  INTEGER NOT NULL,
    digest    INTEGER NOT NULL,
    records   BLOB NOT NULL,
    UNIQUE (task, last_seq)
) STRICT;

CREATE TABLE imported_images (
    task     INTEGER NOT NULL REFERENCES tasks (number) ON DELETE CASCADE,
    seq      INTEGER NOT NULL,
    position INTEGER NOT NULL,
    content  BLOB NOT NULL,
    UNIQUE (task, seq, position)
) STRICT;

-- Whether the hub has only imported it. As with `is_archived`, its agent's row repeats that.
ALTER TABLE tasks ADD COLUMN is_imported INTEGER NOT NULL DEFAULT 0;
ALTER TABLE task_agents ADD COLUMN is_imported INTEGER NOT NULL DEFAULT 0;
CREATE INDEX tasks_by_age ON tasks (coalesce(created_at, 0), number);
CREATE INDEX own_tasks_by_age ON tasks (coalesce(created_at, 0), number) WHERE NOT is_imported;
CREATE INDEX room_tasks_by_age ON tasks (room, coalesce(created_at, 0), number);
DROP INDEX current_agents;
CREATE INDEX current_agents ON task_agents (room, live_until, ended_seq) WHERE NOT is_archived AND NOT is_imported;
CREATE INDEX unended_agents ON task_agents (room, live_until) WHERE ended_seq IS NULL;
CREATE INDEX ended_agents ON task_agents (room, ended_seq) WHERE NOT is_imported;
CREATE INDEX todos_by_agent ON board (room, state ->> '$.agent.value') WHERE kind = 'task';
CREATE INDEX terminals_by_agent ON terminals (room, agent);

-- The search indexes hold words, and no text. A passage is what one record has for one of them.
CREATE VIRTUAL TABLE said_words USING fts5 (
    text, parts, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE output_words USING fts5 (
    text, parts, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);
-- So that one write of an import makes one segment, and those are not merged again and again.
INSERT INTO said_words (said_words, rank) VALUES ('automerge', 64), ('crisismerge', 192), ('hashsize', 8388608);
INSERT INTO output_words (output_words, rank) VALUES ('automerge', 64), ('crisismerge', 192), ('hashsize', 8388608);

-- The high bits of `id` are the hour of `at`, so the indexes give the latest matches first.
CREATE TABLE passages (
    id          INTEGER PRIMARY KEY,
    room        INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    task        INTEGER REFERENCES tasks (number) ON DELETE CASCADE,
    seq         INTEGER NOT NULL,
    is_imported INTEGER NOT NULL,
    is_output   INTEGER NOT NULL,
    at          INTEGER NOT NULL
) STRICT;
CREATE INDEX passages_by_record ON passages (room, is_imported, seq);
CREATE INDEX passages_by_task ON passages (task, seq);
CREATE TRIGGER passage_is_deleted AFTER DELETE ON passages BEGIN
    DELETE FROM said_words WHERE rowid = old.id AND NOT old.is_output;
    DELETE FROM output_words WHERE rowid = old.id AND old.is_output;
END;
CREATE TRIGGER indexed_record_is_deleted AFTER DELETE ON records WHEN old.kind IN ('message', 'call', 'event') BEGIN
    DELETE FROM passages WHERE room = old.room AND is_imported = 0 AND seq = old.seq;
END;

-- Records are indexed a moment after they are stored, and those of an upgraded database in the background.
ALTER TABLE rooms ADD COLUMN indexed_seq INTEGER NOT NULL DEFAULT 0;
