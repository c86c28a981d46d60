-- A code that pairs one runner. `maker` is the caller who asked for it, as JSON.
CREATE TABLE runner_codes (
    hash       BLOB PRIMARY KEY,
    maker      TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Each has a key whose secret nobody knows, so that it is revoked as any key is. `caller` is that key, as JSON.
CREATE TABLE runners (
    id         TEXT PRIMARY KEY REFERENCES keys (id) ON DELETE CASCADE,
    name       TEXT NOT NULL UNIQUE COLLATE NOCASE,
    public_key TEXT NOT NULL,
    caller     TEXT NOT NULL,
    -- With which the hub proves itself to this runner. It opens nothing here.
    hub_key    TEXT NOT NULL,
    paired_at  INTEGER NOT NULL
) STRICT;

-- On a team hub, the rooms themselves are in other databases.
CREATE TABLE runner_rooms (
    runner  TEXT NOT NULL REFERENCES runners (id) ON DELETE CASCADE,
    room_id TEXT NOT NULL,
    PRIMARY KEY (runner, room_id)
) STRICT, WITHOUT ROWID;

-- Where each recent order went, so that a repeat goes there too.
CREATE TABLE runner_orders (
    idempotency_key TEXT PRIMARY KEY,
    runner          TEXT NOT NULL REFERENCES runners (id) ON DELETE CASCADE,
    room_id         TEXT NOT NULL,
    created_at      INTEGER NOT NULL,
    is_pending      INTEGER NOT NULL
) STRICT;

-- The messages and answers that the publisher of a room has yet to take.
CREATE TABLE held_asks (
    number     INTEGER PRIMARY KEY AUTOINCREMENT,
    room       INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    id         TEXT NOT NULL,
    key_id     TEXT NOT NULL,
    is_message INTEGER NOT NULL,
    bytes      INTEGER NOT NULL,
    frame      TEXT NOT NULL,
    UNIQUE (room, id)
) STRICT;

CREATE TRIGGER held_ask_erased AFTER DELETE ON held_asks BEGIN
    UPDATE erasures SET total = total + 1;
END;
