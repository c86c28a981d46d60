-- The browsers that get Web Push. Each belongs to the key with which it subscribed, and ends with that key.
CREATE TABLE push_devices (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    key_id      TEXT NOT NULL UNIQUE REFERENCES keys (id) ON DELETE CASCADE,
    endpoint    TEXT NOT NULL UNIQUE,
    keys        TEXT NOT NULL,
    created_at  INTEGER NOT NULL,
    -- When its owner was last at any screen.
    present_at  INTEGER NOT NULL,
    accepted_at INTEGER NOT NULL,
    trouble     TEXT,
    has_ended   INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The notifications that were sent and not yet withdrawn. A row outlasts its room, so that it can be withdrawn.
CREATE TABLE push_shown (
    device  INTEGER NOT NULL REFERENCES push_devices (number) ON DELETE CASCADE,
    room    INTEGER NOT NULL,
    tag     TEXT NOT NULL,
    -- Until the push service has given its last word, the notification may or may not be on the device.
    is_over INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (device, room, tag)
) STRICT, WITHOUT ROWID;
