"""What refcell says about an answer or a submission: the sentences, one TOML file to a topic."""
