// One topic for each id in a collection.
CREATE CONSTRAINT star_topic IF NOT EXISTS
FOR (t:StarTopic) REQUIRE (t.collection, t.id) IS UNIQUE
