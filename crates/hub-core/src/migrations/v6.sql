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
