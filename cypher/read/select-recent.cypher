// The properties $names of the documents dated $since or later, for --since.
MATCH (d:StarDocument {collection: $collection})
WHERE d.date >= $since
RETURN d {.id, ._json, date: toString(d.date)} AS node, [name IN $names | d[name]] AS values,
  d {.id, .star, .topic_path, time: d.date.epochSeconds, added: d._at} AS row
