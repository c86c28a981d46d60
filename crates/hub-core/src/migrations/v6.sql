-- The hub keeps each agent's queue, and makes an order of a message only when that is its turn.

-- A connector of release 0.1.0 is sent every prompt at once, as it was.
ALTER TABLE tunnels ADD COLUMN is_paced INTEGER NOT NULL DEFAULT 0;

CREATE TABLE queue (
    room    INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    seq     INTEGER NOT NULL,
    agent   TEXT NOT NULL,
    state   TEXT NOT NULL,
    remark  TEXT,
    preview TEXT NOT NULL,
    prompt  TEXT NOT NULL,
    UNIQUE (room, seq)
) STRICT;
CREATE INDEX queue_by_agent ON queue (room, agent, seq);

-- Like `original_orders`, this holds secrets.
CREATE TABLE original_prompts (
    room   INTEGER NOT NULL,
    seq    INTEGER NOT NULL,
    prompt TEXT NOT NULL,
    UNIQUE (room, seq),
    FOREIGN KEY (room, seq) REFERENCES queue (room, seq) ON DELETE CASCADE
) STRICT;
CREATE TRIGGER original_prompt_is_deleted AFTER DELETE ON original_prompts BEGIN
    UPDATE erasures SET total = total + 1;
END;

-- An earlier hub passed every prompt on at once, so a connector that still runs may have these.
INSERT INTO queue (room, seq, agent, state, preview, prompt)
SELECT room, message_seq, agent, '"sent"', substr(replace(body ->> '$.prompt.text', char(10), ' '), 1, 200),
    body -> '$.prompt'
FROM orders JOIN tunnels ON tunnels.id = tunnel WHERE message_seq IS NOT NULL;
INSERT INTO original_prompts (room, seq, prompt)
SELECT room, message_seq, original_orders.body -> '$.prompt'
FROM original_orders JOIN orders USING (number) JOIN tunnels ON tunnels.id = tunnel WHERE message_seq IS NOT NULL;

-- An agent's settings and slash commands, as JSON.
CREATE TABLE menus (
    room  INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    agent TEXT NOT NULL,
    menus TEXT NOT NULL,
    UNIQUE (room, agent)
) STRICT;

-- What the user asks of tasks. `migrations::standings` fills in the columns of `task_agents`.

ALTER TABLE tasks ADD COLUMN user_title TEXT;
ALTER TABLE tasks ADD COLUMN archived_at INTEGER;
ALTER TABLE tasks ADD COLUMN sibling_group TEXT;
-- The model that it was ordered with, and then the one that it used last, which each resume asks for again.
ALTER TABLE tasks ADD COLUMN chosen_model TEXT;
ALTER TABLE tasks ADD COLUMN idempotency_key TEXT;
-- The start of the context that went before a prompt. An agent may make its title of that.
ALTER TABLE tasks ADD COLUMN preamble TEXT;
CREATE INDEX tasks_by_key ON tasks (idempotency_key) WHERE idempotency_key IS NOT NULL;

-- These repeat what `board` and `tasks` say, so that a list never reads the agents that it leaves out.
ALTER TABLE task_agents ADD COLUMN ended_seq INTEGER;
-- When an ended agent stops needing the user.
ALTER TABLE task_agents ADD COLUMN live_until INTEGER NOT NULL DEFAULT 9007199254740991;
ALTER TABLE task_agents ADD COLUMN is_archived INTEGER NOT NULL DEFAULT 0;
CREATE INDEX live_agents ON task_agents (live_until);
CREATE INDEX current_agents ON task_agents (room, ended_seq) WHERE NOT is_archived;

-- The highest number that a name such as `claude-2` has had, so that a deleted agent's name is not given again.
CREATE TABLE agent_numbers (
    room    INTEGER NOT NULL REFERENCES rooms (number) ON DELETE CASCADE,
    stem    TEXT NOT NULL,
    highest INTEGER NOT NULL,
    PRIMARY KEY (room, stem)
) STRICT, WITHOUT ROWID;

ALTER TABLE checkouts ADD COLUMN home TEXT;

-- The worktrees that the hub made. An archived task has no port.
CREATE TABLE worktrees (
    task   INTEGER PRIMARY KEY REFERENCES tasks (number) ON DELETE CASCADE,
    layout TEXT NOT NULL,
    port   INTEGER UNIQUE,
    set_up TEXT NOT NULL
) STRICT;

-- The texts of `.autopilot.toml` that the user has accepted, by git's common folder.
CREATE TABLE accepted_set_ups (
    repository TEXT NOT NULL,
    text_hash  BLOB NOT NULL,
    PRIMARY KEY (repository, text_hash)
) STRICT, WITHOUT ROWID;

-- The images of a record, which itself holds only their ids.
CREATE TABLE images (
    room     INTEGER NOT NULL,
    seq      INTEGER NOT NULL,
    position INTEGER NOT NULL,
    content  BLOB NOT NULL,
    UNIQUE (room, seq, position),
    FOREIGN KEY (room, seq) REFERENCES records (room, seq) ON DELETE CASCADE
) STRICT;
