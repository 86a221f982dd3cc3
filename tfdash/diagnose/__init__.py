"""The model check and the error explainer."""
