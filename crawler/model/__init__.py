"""The format `json`: asking the operator's language model, and asking it as seldom as may be."""
