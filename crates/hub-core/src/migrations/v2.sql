-- Agents that the hub runs or watches: their streams, their queues and their requests.

-- A CHECK cannot be altered, so the log is copied to a table that takes two more kinds.
CREATE TABLE new_records (
    room            INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    seq             INTEGER NOT NULL,
    kind            TEXT NOT NULL,
    author          TEXT NOT NULL,
    event_type      TEXT,
    created_at      INTEGER NOT NULL,
    idempotency_key TEXT,
    frame           TEXT NOT NULL,
    PRIMARY KEY (room, seq)
) STRICT;
INSERT INTO new_records SELECT * FROM records;
DROP TABLE records;
ALTER TABLE new_records RENAME TO records;

CREATE UNIQUE INDEX repeats ON records (room, kind, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX messages ON records (room, seq) WHERE kind = 'message';
CREATE INDEX without_heartbeats ON records (room, seq) WHERE event_type IS NOT 'heartbeat';
CREATE INDEX events_by_age ON records (created_at) WHERE kind = 'event';
-- Both are deleted once something replaces them, so these stay small.
CREATE INDEX chunks ON records (room, author, seq) WHERE kind = 'chunk';
CREATE INDEX sessions ON records (room, author) WHERE kind = 'session';

ALTER TABLE rooms ADD COLUMN repository TEXT;
CREATE UNIQUE INDEX repositories ON rooms (owner, repository) WHERE repository IS NOT NULL;

ALTER TABLE calls ADD COLUMN root_seq INTEGER;
-- Its entry in the room's summary, while it awaits approval.
ALTER TABLE calls ADD COLUMN waiting TEXT;

-- Requests that wait. Deleting one is what makes an answer the first; the decision is in the log.
CREATE TABLE approvals (
    room    INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    id      TEXT NOT NULL,
    agent   TEXT NOT NULL,
    run_id  TEXT NOT NULL,
    call_id TEXT NOT NULL,
    seq     INTEGER NOT NULL,
    PRIMARY KEY (room, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE tunnels (
    id           TEXT PRIMARY KEY,
    room         INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    agent        TEXT NOT NULL,
    launch       TEXT NOT NULL,
    -- Revoking the key that asked for the token revokes the token.
    made_by      TEXT REFERENCES keys (id) ON DELETE SET NULL,
    token_hash   BLOB,
    created_at   INTEGER NOT NULL,
    conversation TEXT,
    -- The connector's process, the last of its reports that is stored, and its open socket.
    instance     TEXT,
    last_report  INTEGER NOT NULL DEFAULT 0,
    socket       TEXT,
    UNIQUE (room, agent)
) STRICT;

-- What an agent has yet to take. A prompt has the place of its message.
CREATE TABLE orders (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    tunnel      TEXT NOT NULL REFERENCES tunnels (id) ON DELETE CASCADE,
    message_seq INTEGER,
    body        TEXT NOT NULL
) STRICT;
CREATE INDEX queues ON orders (tunnel, number);
