-- Times are milliseconds since the Unix epoch. Roles, states and frames are JSON.

-- A link is a key whose secret is made when the link is claimed.
CREATE TABLE keys (
    id          TEXT PRIMARY KEY,
    owner       INTEGER NOT NULL,
    role        TEXT NOT NULL,
    room_id     TEXT,
    made_by     TEXT REFERENCES keys (id) ON DELETE CASCADE,
    secret_hash BLOB UNIQUE,
    link_hash   BLOB UNIQUE,
    claim_by    INTEGER,
    created_at  INTEGER NOT NULL
) STRICT;

CREATE TABLE rooms (
    number          INTEGER PRIMARY KEY AUTOINCREMENT,
    id              TEXT NOT NULL UNIQUE,
    owner           INTEGER NOT NULL,
    name            TEXT NOT NULL,
    created_at      INTEGER NOT NULL,
    last_seq        INTEGER NOT NULL DEFAULT 0,
    message_count   INTEGER NOT NULL DEFAULT 0,
    idempotency_key TEXT,
    UNIQUE (owner, idempotency_key)
) STRICT;

-- Everything in a room, as the frame that announced it.
CREATE TABLE records (
    room            INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    seq             INTEGER NOT NULL,
    kind            TEXT NOT NULL CHECK (kind IN ('message', 'event', 'call')),
    author          TEXT NOT NULL,
    event_type      TEXT,
    created_at      INTEGER NOT NULL,
    idempotency_key TEXT,
    frame           TEXT NOT NULL,
    PRIMARY KEY (room, seq)
) STRICT;
CREATE UNIQUE INDEX repeats ON records (room, kind, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX messages ON records (room, seq) WHERE kind = 'message';
CREATE INDEX without_heartbeats ON records (room, seq) WHERE event_type IS NOT 'heartbeat';
CREATE INDEX events_by_age ON records (created_at) WHERE kind = 'event';

CREATE TABLE calls (
    room      INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    agent     TEXT NOT NULL,
    run_id    TEXT NOT NULL,
    id        TEXT NOT NULL,
    call_seq  INTEGER NOT NULL,
    name      TEXT,
    state     TEXT NOT NULL,
    state_seq INTEGER NOT NULL,
    is_open   INTEGER NOT NULL,
    PRIMARY KEY (room, agent, run_id, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX open_calls ON calls (room, agent) WHERE is_open;

-- Agents and tasks as of the room's last record, so that opening a room reads no history.
CREATE TABLE board (
    room  INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    kind  TEXT NOT NULL CHECK (kind IN ('agent', 'task')),
    name  TEXT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (room, kind, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE recent (
    target      TEXT PRIMARY KEY,
    explored_at INTEGER NOT NULL
) STRICT;
