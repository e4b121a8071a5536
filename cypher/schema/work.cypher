// One node for the claim to each collection's big work.
CREATE CONSTRAINT star_work IF NOT EXISTS
FOR (w:StarWork) REQUIRE w.collection IS UNIQUE
