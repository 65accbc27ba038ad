mod gate;
mod plain_similarity;
mod prompts;
mod similarity;
mod trust;
mod whole_proofs;
