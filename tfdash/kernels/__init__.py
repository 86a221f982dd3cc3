"""Builds and their catalog; kernel lookup; coverage, comparison and history."""
