-- `hub-core` has this table from its version 13, which is applied after this step.
DROP TABLE held_asks;
