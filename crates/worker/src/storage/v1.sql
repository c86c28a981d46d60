-- The tables that an object has beside those of `hub-core`. Each kind of object uses some of them.

CREATE TABLE remembered (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- The pieces of each value that is too large for a row.
CREATE TABLE spilled (
    digest   TEXT NOT NULL,
    position INTEGER NOT NULL,
    content  BLOB NOT NULL,
    UNIQUE (digest, position)
) STRICT;

-- In a room: the tasks that the directory is known to list.
CREATE TABLE listed_tasks (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- In a published room: the messages and answers that its publisher has yet to take.
CREATE TABLE held_asks (
    number     INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    key_id     TEXT NOT NULL,
    is_message INTEGER NOT NULL,
    bytes      INTEGER NOT NULL,
    frame      TEXT NOT NULL
) STRICT;

-- In the lobby: what each room has for devices, and when to look at that next.
CREATE TABLE room_news (
    number  INTEGER PRIMARY KEY AUTOINCREMENT,
    room_id TEXT NOT NULL UNIQUE,
    news    TEXT NOT NULL,
    due_at  INTEGER
) STRICT;
