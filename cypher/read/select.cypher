// The properties $names of every document, for --where.
MATCH (d:StarDocument {collection: $collection})
WHERE d.id IS NOT NULL
RETURN d {.id, ._json, date: toString(d.date)} AS node, [name IN $names | d[name]] AS values,
  d {.id, .star, .topic_path, time: d.date.epochSeconds, added: d._at} AS row
