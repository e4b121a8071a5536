// One subtopic for each id in a collection.
CREATE CONSTRAINT star_subtopic IF NOT EXISTS
FOR (t:StarSubtopic) REQUIRE (t.collection, t.id) IS UNIQUE
