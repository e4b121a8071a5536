// For the topics $ids: their stars, their best-ranked center, and their documents' times.
UNWIND $ids AS id
MATCH (t:StarTopic {collection: $collection, id: id})
CALL (t) {
  MATCH (t)<-[:IN_TOPIC]-(d:StarDocument)
  RETURN sum(CASE WHEN d:StarCenter THEN 1 ELSE 0 END) AS stars,
    collect(d.date.epochSeconds) AS times, collect(CASE WHEN d.date IS NULL THEN d._at END) AS added
}
CALL (t, stars) {
  MATCH (t)<-[:IN_TOPIC]-(d:StarDocument)
  WHERE stars = 0 OR d:StarCenter
  RETURN d ORDER BY d.degree DESC, d.id LIMIT 1
}
RETURN id, stars, d.title AS title, left(d.text, 400) AS text, times, added
