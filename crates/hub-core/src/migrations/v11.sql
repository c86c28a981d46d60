-- A team hub's copies of rooms that other hubs publish. Both columns are JSON, and NULL for a hub's own rows.
ALTER TABLE rooms ADD COLUMN publisher TEXT;
-- The task as its publisher last gave it, since only that hub knows its checkout and its changes.
ALTER TABLE tasks ADD COLUMN published TEXT;
CREATE INDEX published_worktrees ON tasks (number) WHERE published ->> '$.worktree' IS NOT NULL;
