// The properties $names of the documents $ids, for --where and --since.
UNWIND $ids AS id
MATCH (d:StarDocument {collection: $collection, id: id})
USING INDEX d:StarDocument(collection, id)
RETURN id, d {.id, ._json, date: toString(d.date)} AS node, [name IN $names | d[name]] AS values,
  d {.id, .star, .topic_path, time: d.date.epochSeconds, added: d._at} AS row
