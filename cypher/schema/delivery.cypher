// Finds a profile's deliveries in their order.
CREATE INDEX star_delivery IF NOT EXISTS
FOR (d:StarDelivery) ON (d.collection, d.profile, d.position)
