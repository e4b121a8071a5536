// One judgement for each document and profile.
CREATE CONSTRAINT star_judgement IF NOT EXISTS
FOR (j:StarJudgement) REQUIRE (j.collection, j.profile, j.id) IS UNIQUE
