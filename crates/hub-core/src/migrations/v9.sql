-- What the list of links says of each device. A link that was claimed before has neither until it is used again.
ALTER TABLE keys ADD COLUMN device TEXT;
ALTER TABLE keys ADD COLUMN used_at INTEGER;
