-- What the team hub knows of all its rooms and people. Times are milliseconds since the Unix epoch.

CREATE TABLE members (
    -- GitHub's number for the account.
    id           INTEGER PRIMARY KEY,
    login        TEXT NOT NULL,
    -- The organisation that they were seen to be in, if their name alone did not let them in.
    organization TEXT,
    -- Their token for GitHub, encrypted.
    token        TEXT NOT NULL
) STRICT;

-- A link is a key whose secret is made when the link is claimed. Only hashes are stored.
CREATE TABLE keys (
    id           TEXT PRIMARY KEY,
    owner        INTEGER NOT NULL,
    role         TEXT NOT NULL,
    room_id      TEXT,
    member       INTEGER REFERENCES members (id),
    made_by      TEXT REFERENCES keys (id) ON DELETE CASCADE,
    is_owner_key INTEGER NOT NULL DEFAULT 0,
    secret_hash  TEXT UNIQUE,
    link_hash    TEXT UNIQUE,
    claim_by     INTEGER,
    created_at   INTEGER NOT NULL,
    device       TEXT,
    used_at      INTEGER
) STRICT;

CREATE INDEX keys_by_maker ON keys (made_by);
CREATE INDEX keys_by_member ON keys (member);

CREATE TABLE rooms (
    number          INTEGER PRIMARY KEY AUTOINCREMENT,
    id              TEXT NOT NULL UNIQUE,
    owner           INTEGER NOT NULL,
    idempotency_key TEXT,
    repository      TEXT,
    is_published    INTEGER NOT NULL DEFAULT 0,
    -- A room that has gone quiet fills these in, so that lists need not wake it. Its next change clears them.
    quiet_since     INTEGER,
    summary         TEXT,
    has_live_tasks  INTEGER,
    UNIQUE (owner, idempotency_key),
    UNIQUE (owner, repository)
) STRICT;

CREATE TABLE tasks (
    id         TEXT PRIMARY KEY,
    room_id    TEXT NOT NULL REFERENCES rooms (id) ON DELETE CASCADE,
    created_at INTEGER NOT NULL
) STRICT;

CREATE INDEX tasks_by_room ON tasks (room_id);
CREATE INDEX tasks_by_age ON tasks (created_at);

CREATE TABLE tunnels (
    id      TEXT PRIMARY KEY,
    room_id TEXT NOT NULL REFERENCES rooms (id) ON DELETE CASCADE
) STRICT;

CREATE INDEX tunnels_by_room ON tunnels (room_id);
