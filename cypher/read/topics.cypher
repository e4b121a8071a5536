// Every topic, largest first.
MATCH (t:StarTopic {collection: $collection})
WHERE t.id IS NOT NULL
WITH t ORDER BY t.size DESC, t.id
RETURN collect(t {.id, .label, .name, .size, ._born, ._words}) AS topics
