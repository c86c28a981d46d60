-- Tasks, turns and checkouts. `migrations::tasks` fills these in for earlier agents and records.

-- `repository` is git's common folder, which all worktrees of a repository share.
CREATE TABLE checkouts (
    number     INTEGER PRIMARY KEY,
    room       INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    repository TEXT NOT NULL,
    worktree   TEXT NOT NULL,
    UNIQUE (room, repository, worktree)
) STRICT;

-- NULL means unknown.
CREATE TABLE tasks (
    number              INTEGER PRIMARY KEY AUTOINCREMENT,
    id                  TEXT NOT NULL UNIQUE,
    room                INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    -- The one of its `task_agents` that ran last.
    agent               TEXT NOT NULL,
    program             TEXT,
    conversation        TEXT,
    title               TEXT,
    first_prompt        TEXT,
    folder              TEXT,
    checkout            INTEGER REFERENCES checkouts (number),
    branch              TEXT,
    -- A migration cannot run git, so it leaves that to the hub.
    is_checkout_pending INTEGER NOT NULL DEFAULT 0,
    turn_state          TEXT NOT NULL DEFAULT '{}',
    created_at          INTEGER
) STRICT;
CREATE INDEX tasks_by_room ON tasks (room, number);
CREATE INDEX tasks_by_conversation ON tasks (room, conversation) WHERE conversation IS NOT NULL;
CREATE INDEX tasks_by_checkout ON tasks (checkout) WHERE checkout IS NOT NULL;
CREATE INDEX pending_checkouts ON tasks (folder) WHERE is_checkout_pending;

-- A conversation that moves from a tunnel to a terminal has a second name in its room, and is still one task.
CREATE TABLE task_agents (
    room  INTEGER NOT NULL,
    agent TEXT NOT NULL,
    task  INTEGER NOT NULL REFERENCES tasks (number) ON DELETE CASCADE,
    PRIMARY KEY (room, agent)
) STRICT, WITHOUT ROWID;
CREATE INDEX agents_by_task ON task_agents (task);

-- A turn is open until it has a `last_seq`. It outlives the events that it was worked out from.
CREATE TABLE turns (
    task       INTEGER NOT NULL REFERENCES tasks (number) ON DELETE CASCADE,
    number     INTEGER NOT NULL,
    first_seq  INTEGER NOT NULL,
    last_seq   INTEGER,
    started_at INTEGER NOT NULL,
    ended_at   INTEGER,
    outcome    TEXT,
    prompt_seq INTEGER,
    prompt     TEXT,
    PRIMARY KEY (task, number)
) STRICT;
CREATE INDEX open_turns ON turns (task) WHERE last_seq IS NULL;

-- All of a task's records but heartbeats. As a column of `records`, this would make the upgrade rewrite the log.
CREATE TABLE task_records (
    task INTEGER NOT NULL REFERENCES tasks (number) ON DELETE CASCADE,
    seq  INTEGER NOT NULL,
    room INTEGER NOT NULL,
    PRIMARY KEY (task, seq)
) STRICT, WITHOUT ROWID;

-- Only an agent's own records are ever deleted one by one.
CREATE TRIGGER task_record_is_deleted AFTER DELETE ON records BEGIN
    DELETE FROM task_records
    WHERE task = (SELECT task FROM task_agents WHERE room = old.room AND agent = old.author) AND seq = old.seq;
END;

-- Which of a room's inbox items are cleared or snoozed, as JSON.
CREATE TABLE inbox_marks (
    room  INTEGER PRIMARY KEY REFERENCES rooms (number) ON DELETE CASCADE,
    marks TEXT NOT NULL
) STRICT;

-- An idle agent that ends with the old hub would otherwise lose the time at which it finished.
UPDATE board SET state = json_set(state, '$.finished_at', state -> '$.changed_at')
WHERE kind = 'agent' AND state ->> '$.said.value' = 'idle' AND state ->> '$.has_worked.value'
    AND state ->> '$.said.seq' = state ->> '$.changed_at.seq';

-- The only rows that hold secrets. Each is the unmasked form of a request or a command that waits, and goes with
-- it. They have tables of their own, so that no copy is left in a page that other rows keep in use.
CREATE TABLE original_requests (
    room  INTEGER NOT NULL,
    id    TEXT NOT NULL,
    frame TEXT NOT NULL,
    UNIQUE (room, id),
    FOREIGN KEY (room, id) REFERENCES approvals (room, id) ON DELETE CASCADE
) STRICT;
CREATE TABLE original_orders (
    number INTEGER PRIMARY KEY REFERENCES orders (number) ON DELETE CASCADE,
    body   TEXT NOT NULL
) STRICT;

-- How many of those were deleted, by which the hub knows when to clear its write-ahead log.
CREATE TABLE erasures (total INTEGER NOT NULL) STRICT;
INSERT INTO erasures VALUES (0);
CREATE TRIGGER original_request_is_deleted AFTER DELETE ON original_requests BEGIN
    UPDATE erasures SET total = total + 1;
END;
CREATE TRIGGER original_order_is_deleted AFTER DELETE ON original_orders BEGIN
    UPDATE erasures SET total = total + 1;
END;

-- "For ever" was 2^63 - 1, which a JavaScript number cannot hold. It is now `sql::MAX_INTEGER`.
UPDATE terminals SET watch_until = 9007199254740991 WHERE watch_until > 9007199254740991;
