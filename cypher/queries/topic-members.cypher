// The $limit best-connected documents of topic $id.
MATCH (:StarTopic {collection: $collection, id: toInteger($id)})<-[:IN_TOPIC]-(d:StarDocument)
WITH d ORDER BY d.degree DESC, d.id LIMIT toInteger($limit)
RETURN d.id AS id, d.degree AS degree, d.star AS star, coalesce(d.title, left(d.text, 80)) AS title
