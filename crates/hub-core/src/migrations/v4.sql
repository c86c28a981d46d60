-- What is worked out from the log. `ledger::enter_history` fills these in for earlier records.

-- A row for each call. Each change takes a new revision, so a client can ask for what is new.
CREATE TABLE ledger (
    revision   INTEGER PRIMARY KEY AUTOINCREMENT,
    room       INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    seq        INTEGER NOT NULL,
    agent      TEXT NOT NULL,
    last_seq   INTEGER NOT NULL,
    asked_seq  INTEGER,
    changed_at INTEGER NOT NULL,
    deed       TEXT NOT NULL,
    notes      TEXT NOT NULL,
    UNIQUE (room, seq)
) STRICT;
CREATE INDEX ledger_by_agent ON ledger (room, agent, last_seq);
CREATE INDEX requests ON ledger (room, asked_seq) WHERE asked_seq IS NOT NULL;
CREATE TRIGGER tool_use_expires AFTER DELETE ON records WHEN old.event_type = 'tool_use' BEGIN
    DELETE FROM ledger WHERE room = old.room AND seq = old.seq;
END;

-- Each agent's last finished edit of a file, and those that are still open.
CREATE TABLE touches (
    path    TEXT NOT NULL,
    room    INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    seq     INTEGER NOT NULL,
    agent   TEXT NOT NULL,
    is_done INTEGER NOT NULL,
    PRIMARY KEY (path, room, seq)
) STRICT, WITHOUT ROWID;
CREATE INDEX touches_by_call ON touches (room, seq);

-- What each metric added. A cost that comes late is shared out over the rows from `priced_from` to `priced_to`.
CREATE TABLE spending (
    room         INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    agent        TEXT NOT NULL,
    seq          INTEGER NOT NULL,
    at           INTEGER NOT NULL,
    tokens_in    INTEGER NOT NULL,
    tokens_out   INTEGER NOT NULL,
    cost         REAL,
    priced_from  INTEGER,
    priced_to    INTEGER,
    is_estimated INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (room, agent, seq)
) STRICT, WITHOUT ROWID;
CREATE INDEX spending_by_age ON spending (room, at);
CREATE INDEX unpriced ON spending (room, agent) WHERE cost IS NULL;

CREATE TABLE budgets (
    owner     INTEGER PRIMARY KEY,
    daily_usd REAL NOT NULL
) STRICT;
