// One node for each name, so that it can serve as the collection's lock.
CREATE CONSTRAINT star_collection IF NOT EXISTS
FOR (c:StarCollection) REQUIRE c.name IS UNIQUE
