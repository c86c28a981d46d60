-- Sessions that hooks report. `state` is what their decoders remember.
CREATE TABLE terminals (
    session     TEXT PRIMARY KEY,
    room        INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    agent       TEXT NOT NULL,
    watch_until INTEGER NOT NULL,
    state       TEXT NOT NULL
) STRICT;
CREATE INDEX watched ON terminals (watch_until);

-- The payloads that were taken in, since one can come by the socket and by the spool.
CREATE TABLE payloads (
    id       TEXT PRIMARY KEY,
    taken_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX payloads_by_age ON payloads (taken_at);
