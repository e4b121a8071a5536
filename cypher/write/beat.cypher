// Says that the claimant $token is $alive, or has given up.
MATCH (w:StarWork {collection: $collection, token: $token})
SET w.beat = CASE WHEN $alive THEN datetime.realtime().epochMillis ELSE 0 END
