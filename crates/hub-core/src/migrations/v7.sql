-- What git says of tasks. The snapshots themselves are in each repository's objects.

-- `state` is JSON, and `summary` is the small part of it that every list of tasks reads.
CREATE TABLE reviews (
    task       INTEGER PRIMARY KEY REFERENCES tasks (number) ON DELETE CASCADE,
    task_id    TEXT NOT NULL,
    -- Git's common folder, if it is on the hub's machine.
    repository TEXT,
    state      TEXT NOT NULL,
    summary    TEXT NOT NULL
) STRICT;
CREATE INDEX reviews_by_repository ON reviews (repository) WHERE repository IS NOT NULL;

-- The snapshots around a turn. `paths` lists what changed in it, unless that is unknown or too much.
CREATE TABLE checkpoints (
    task   INTEGER NOT NULL REFERENCES tasks (number) ON DELETE CASCADE,
    turn   INTEGER NOT NULL,
    record TEXT NOT NULL,
    paths  TEXT,
    PRIMARY KEY (task, turn)
) STRICT;

-- A redo deletes the task's last row.
CREATE TABLE undos (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    task   INTEGER NOT NULL REFERENCES tasks (number) ON DELETE CASCADE,
    record TEXT NOT NULL
) STRICT;
CREATE INDEX undos_by_task ON undos (task, number);

CREATE TABLE line_comments (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    task   INTEGER NOT NULL REFERENCES tasks (number) ON DELETE CASCADE,
    record TEXT NOT NULL
) STRICT;
CREATE INDEX line_comments_by_task ON line_comments (task, number);

CREATE TABLE viewed_files (
    task    INTEGER NOT NULL REFERENCES tasks (number) ON DELETE CASCADE,
    path    TEXT NOT NULL,
    version TEXT NOT NULL,
    PRIMARY KEY (task, path)
) STRICT, WITHOUT ROWID;

-- Each pair has a row for either direction.
CREATE TABLE conflicts (
    task  INTEGER NOT NULL REFERENCES tasks (number) ON DELETE CASCADE,
    other INTEGER NOT NULL REFERENCES tasks (number) ON DELETE CASCADE,
    files TEXT NOT NULL,
    PRIMARY KEY (task, other)
) STRICT;
CREATE INDEX conflicts_by_other ON conflicts (other);

-- What an agent is told along with its next prompt.
CREATE TABLE agent_notes (
    task INTEGER PRIMARY KEY REFERENCES tasks (number) ON DELETE CASCADE,
    text TEXT NOT NULL
) STRICT;

-- However a task is deleted, and even if the hub is killed then, its snapshots are let go afterwards.
CREATE TABLE discarded_snapshots (task_id TEXT PRIMARY KEY, repository TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TRIGGER review_is_deleted AFTER DELETE ON reviews WHEN old.repository IS NOT NULL BEGIN
    INSERT OR IGNORE INTO discarded_snapshots VALUES (old.task_id, old.repository);
END;
