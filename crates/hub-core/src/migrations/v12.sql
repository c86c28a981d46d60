-- Where the hub runs a task's agent, and how. It is JSON, and NULL for a task that runs as its user does.

ALTER TABLE tasks ADD COLUMN placement TEXT;
