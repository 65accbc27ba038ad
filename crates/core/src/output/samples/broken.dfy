lemma Broken() ensures oops {}
